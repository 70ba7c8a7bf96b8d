# The pathval command, its Python package, and the release files.

PYTHON := $(B)/venv/bin/python
PIP := $(PYTHON) -m pip -q --disable-pip-version-check
HOME_DIR = $(libdir)/pathval

$(B)/venv/ready: $(srcdir)/tools/requirements.txt $(srcdir)/pyproject.toml
	@echo '  installing Python packages in $(B)/venv'
	@python3 -m venv $(B)/venv && $(PIP) install -r $< -e $(srcdir)
	@touch $@

# Writes the command to $(1): Python $(2) runs the package in $(3) with the programs in $(4).
launcher = printf '%s\n' '\#!$(2)' 'import os, sys' 'sys.path[0] = "$(3)"' \
    'os.environ["PATHVAL_BUILD"] = "$(4)"' 'from pathval.cli import main' 'sys.exit(main())' \
    > $(1) && chmod 755 $(1)

command: all $(B)/bin/pathval
$(B)/bin/pathval: $(B)/venv/ready
	@mkdir -p $(@D) && $(call launcher,$@,$(PYTHON),$(srcdir)/tools,$(B))

# HOME_DIR gets what the command looks for in $(B), and the package with all that it imports.
# PIP_FLAGS=--no-deps leaves those imports to the system's Python.
install: install-python
install-python: all
	rm -rf $(DESTDIR)$(HOME_DIR) && install -d $(DESTDIR)$(HOME_DIR) $(DESTDIR)$(bindir)
	python3 -m venv $(DESTDIR)$(HOME_DIR)/installer
	$(DESTDIR)$(HOME_DIR)/installer/bin/python -m pip -q --disable-pip-version-check install \
	    $(PIP_FLAGS) --target $(DESTDIR)$(HOME_DIR)/python $(srcdir)
	rm -rf $(DESTDIR)$(HOME_DIR)/installer $(DESTDIR)$(HOME_DIR)/python/bin
	ln -s $(bindir) $(DESTDIR)$(HOME_DIR)/bin
	printf '%s\t%s\t%s\n' $(foreach e,$(FIRST_ENGINE),$(e) $($(e)_prefix)/bin/click $(libdir)) \
	    miniclick $(bindir)/miniclick $(libdir) > $(DESTDIR)$(HOME_DIR)/engines.tsv
	$(call launcher,$(DESTDIR)$(bindir)/pathval,$(BASE_PYTHON),$(HOME_DIR)/python,$(HOME_DIR))
	install -D -m 644 -t $(DESTDIR)$(datadir)/pathval/conf/topologies $(srcdir)/conf/topologies/*
	install -D -m 644 -t $(DESTDIR)$(datadir)/pathval $(srcdir)/tools/wireshark/pathval.lua
BASE_PYTHON = $(shell python3 -c 'import sys; print(sys.executable)')

uninstall: uninstall-python
uninstall-python:
	rm -rf $(DESTDIR)$(HOME_DIR) $(DESTDIR)$(bindir)/pathval

# The tarball has the last commit and a configure script.
dist: $(srcdir)/configure $(B)/venv/ready
	@mkdir -p $(B)/dist
	git -C $(srcdir) archive --prefix=pathval-$(version)/ --add-file=configure \
	    -o $(B)/dist/pathval-$(version).tar.gz HEAD
	$(PIP) wheel --no-deps -w $(B)/dist $(B)/dist/pathval-$(version).tar.gz

.PHONY: command install-python uninstall-python dist
