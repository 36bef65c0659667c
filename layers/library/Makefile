# Where pyenv is in use, this wakes its python3.12.
export PYENV_VERSION := 3.12
PYTHON ?= python3.12
TARGET = $(ARTIFACTS_DIR)/python

# The source alone: the default model stays behind, since the function's model comes from S3.
build-LibraryLayer:
	mkdir -p "$(TARGET)"
	find aspectlite -name '*.py' | tar -cf - -T - | tar -xf - -C "$(TARGET)"
	"$(PYTHON)" -m compileall -q --invalidation-mode unchecked-hash -s "$(ARTIFACTS_DIR)" -p /opt "$(TARGET)"
