# pathval.uo for each installed engine, in a folder of the engine's name. The first engine's is also
# the one in $(B), and the one that is installed.

ENGINES := $(if $(click_prefix),click) $(if $(fastclick_prefix),fastclick)
FIRST_ENGINE := $(firstword $(ENGINES))

# Click's package makefiles do the work; they read the Makefile that we leave in the folder.
package_make = $(MAKE) --no-print-directory -C $(B)/$(1)

$(B)/%/Makefile: $(srcdir)/mk/package.mk $(B)/obj/package-inputs
	@rm -rf $(@D) && mkdir -p $(@D)
	@printf '%s\n' 'root := $(srcdir)' 'library := $(B)/libpathval.a' 'library_needs := $(LDFLAGS) $(LIBS)' \
	    'clickbuild_prefix := $($*_prefix)' 'include $$(root)/mk/package.mk' > $@
.PRECIOUS: $(B)/%/Makefile

$(B)/obj/package-inputs: always
	$(call record,$(click_prefix) $(fastclick_prefix) $(LDFLAGS) $(LIBS) $(ELEMENT_SOURCES))

$(B)/%/pathval.uo: $(B)/%/Makefile $(B)/libpathval.a always
	+@$(call package_make,$*) -s pathval.uo $(if $(QUIET),>/dev/null)

$(B)/pathval.uo: $(B)/$(FIRST_ENGINE)/pathval.uo
	@install -m 644 $< $@

# Name, program and package folder of each engine, for the tests and the tools.
$(B)/engines.tsv: Makefile
	@mkdir -p $(@D)
	@printf '%s\t%s\t%s\n' $(foreach e,$(ENGINES),$(e) $($(e)_prefix)/bin/click $(B)/$(e)) \
	    miniclick $(B)/bin/miniclick $(B) > $@

all: $(foreach e,$(ENGINES),$(B)/$(e)/pathval.uo) $(if $(FIRST_ENGINE),$(B)/pathval.uo)

# The element map and the manual pages come from the first Click, even if that is the kernel's.
INSTALLER := $(or $(FIRST_ENGINE),$(if $(kernel_prefix),kernel))
MAPPED_DRIVERS := $(if $(FIRST_ENGINE),userlevel) $(if $(kernel_prefix),linuxmodule)

ifneq ($(INSTALLER),)
# Click's manual page tool runs gzcat, which Linux does not have.
$(B)/obj/helpers/gzcat:
	@mkdir -p $(@D) && printf '#!/bin/sh\nexec gzip -dc "$$@"\n' > $@ && chmod +x $@

install: all
install uninstall: $(B)/obj/helpers/gzcat
	+PATH="$$PATH:$(B)/obj/helpers" $(call package_make,$(INSTALLER)) $@ DESTDIR=$(DESTDIR) libdir=$(libdir) mandir=$(mandir) \
	    clickdatadir=$(datadir)/click DRIVERS='$(strip $(MAPPED_DRIVERS))'
endif
