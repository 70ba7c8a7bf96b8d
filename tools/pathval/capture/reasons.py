"""Why a frame is left out, in the words that `pathval replay` prints."""

NOT_IP = "not IP"
CUT_SHORT = "cut short"
MALFORMED = "with a malformed IP header"
NO_LENGTH = "with no IP length (segmentation offload)"
TOO_BIG = "too big"


class Unusable(Exception):
    """The frame has no whole IP packet; the message is the reason."""
