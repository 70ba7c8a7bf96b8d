// DRKey's two entry points in the kernel, which has no public-key cryptography for them.
#include "lib/opt/opt.hh"

namespace pathval::opt {

constexpr const char* refusal = "DRKey, which needs OpenSSL and runs at user level only";

bool issue_credentials(const Issue& issue) {
    return issue.to.in_band
               ? fail(issue.why, "leave DRKEY out: it asks for ", refusal)
               : fail(issue.why, "pick another SCHEME: ", issue.to.scheme, " audits by ", refusal);
}

Own<Role> make_drkey_role(const Setup& setup) {
    fail(setup.why, "this element is part of ", refusal);
    return {};
}

} // namespace pathval::opt
