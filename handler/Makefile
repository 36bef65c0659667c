# Where pyenv is in use, this wakes its python3.12.
export PYENV_VERSION := 3.12
PYTHON ?= python3.12

build-Function:
	mkdir -p "$(ARTIFACTS_DIR)/handler"
	cp *.py "$(ARTIFACTS_DIR)/handler"
	"$(PYTHON)" -m compileall -q --invalidation-mode unchecked-hash -s "$(ARTIFACTS_DIR)" -p /var/task "$(ARTIFACTS_DIR)"
