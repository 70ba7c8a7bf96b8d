// The base of DRKey's elements.
#pragma once
#include "elements/common/schemeelement.hh"
CLICK_DECLS

class DRKeyElement : public SchemeElement {
  public:
    const char* family() const override { return "opt"; }
    bool sets_up_keys() const override { return true; }

  protected:
    void read_options(Args& args) override {
        read_freshness(args);
        args.read("RATE", _options.rate).read("MTU", _options.mtu);
        if (duty() != pv::Duty::router)
            args.read("RETRY", SecondsArg(3), _options.retry_ms)
                .read("CAPACITY", _options.capacity);
    }
    bool check_ports(const pv::Topology&, pv::Text& why) override {
        return _options.to.size() <= 1 ||
               pv::fail(why, "TO names one destination, as in OPTSource");
    }
};

CLICK_ENDDECLS
