# Where pyenv is in use, this wakes its python3.12.
export PYENV_VERSION := 3.12
PYTHON ?= python3.12
TARGET = $(ARTIFACTS_DIR)/python/aspectlite

# What the function imports. The default model stays behind, since the function's model comes from S3.
PACKAGES = . files jobs models runs scoring service text tokenizer

build-LibraryLayer:
	for package in $(PACKAGES); do \
		mkdir -p "$(TARGET)/$$package" && cp aspectlite/$$package/*.py "$(TARGET)/$$package" || exit 1; \
	done
	$(PYTHON) -m compileall -q --invalidation-mode unchecked-hash -s "$(ARTIFACTS_DIR)" -p /opt "$(TARGET)"
