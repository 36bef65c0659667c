# Where pyenv is in use, this wakes its python3.12.
export PYENV_VERSION := 3.12
PYTHON ?= python3.12
# sam hands no parameters to make, so this must be set to match the template's Architecture.
ARCHITECTURE ?= x86_64
MACHINE = $(subst arm64,aarch64,$(ARCHITECTURE))
TARGET = $(ARTIFACTS_DIR)/python

# Python's binding holds its own copy of onnxruntime, so the C library goes too.
UNUSED = bin \
	onnxruntime/capi/libonnxruntime.so* \
	$(addprefix onnxruntime/,backend datasets quantization tools transformers) \
	$(addprefix numpy/,_core/include _core/lib _pyinstaller f2py random/_examples random/lib testing) \
	$(addprefix aws_lambda_powertools/utilities/,data_masking feature_flags idempotency kafka parser) \
	aws_lambda_powertools/event_handler \
	tokenizers/tools

# /opt is read-only, so without the last step every cold start would compile every module again.
build-RuntimeLayer:
	"$(PYTHON)" -m pip install --quiet --no-deps --no-compile --only-binary :all: --python-version 3.12 \
		--platform manylinux_2_28_$(MACHINE) --platform manylinux2014_$(MACHINE) \
		--target "$(TARGET)" --requirement requirements.txt
	cd "$(TARGET)" && rm -rf $(UNUSED)
	find "$(TARGET)" \( -name tests -o -name '*.pyi' -o -name '*.pxd' \) -prune -exec rm -rf {} +
	"$(PYTHON)" -m compileall -q -j 0 --invalidation-mode unchecked-hash -s "$(ARTIFACTS_DIR)" -p /opt "$(TARGET)"
