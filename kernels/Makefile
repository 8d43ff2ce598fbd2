# make -C kernels LIBRARY BUILD=FOLDER TARGETS=gfx803,gfx1010, where LIBRARY is one of:
#   miopen      the layers of neural networks, under MIOpen's name
#   rocblas     the products, in front of the rocBLAS at STOCK, on the targets in SERVED
#   layers      convolutions and fused attention, with the interface of layers/layers.h
# install-LIBRARY also copies it to LIBDIR, below DESTDIR.
# BUILD must lie outside this folder. Each library's recipe lists the files that it is made from.

$(if $(and $(BUILD),$(TARGETS)),,$(error Set BUILD and TARGETS))

LIBDIR := /usr/lib/x86_64-linux-gnu
STOCK := $(LIBDIR)/librocblas.so.0.1
STOCK_FILE := $(notdir $(STOCK))
FLAGS := -std=c++17 -I. -fPIC -fvisibility=hidden -Wall -Wextra
LINK = $(CXX) -shared -s -Wl,--no-undefined -o $@ $(filter %.o,$^) -lamdhip64

miopen_ops := batch_norm convolution ctc pooling product recurrent response_norm
rocblas_ops := gemm
layers_ops := attention convolution product

.PHONY: miopen rocblas layers install-miopen install-rocblas install-layers
miopen: $(BUILD)/libMIOpen.so
rocblas: $(BUILD)/$(STOCK_FILE).1
layers: $(BUILD)/librocmbuild-layers.so

install-miopen: $(BUILD)/libMIOpen.so
	install -D -m 644 -t $(DESTDIR)$(LIBDIR) $<

install-layers: $(BUILD)/librocmbuild-layers.so
	install -D -m 644 -t $(DESTDIR)$(LIBDIR) $<

install-rocblas: $(BUILD)/$(STOCK_FILE).1
	install -D -m 644 -t $(DESTDIR)$(LIBDIR) $<
	ln -sf $(<F) $(DESTDIR)$(LIBDIR)/$(basename $(STOCK_FILE))

# Frameworks open it by this plain name.
$(BUILD)/libMIOpen.so: $(BUILD)/miopen.o $(BUILD)/miopen_ops.o
	$(LINK) -Wl,-soname,$(@F)

$(BUILD)/librocmbuild-layers.so: $(BUILD)/layers.o $(BUILD)/layers_ops.o
	$(LINK) -Wl,-soname,$(@F)

# It takes the stock library's soname, and so asks for that one by the name of its file.
$(BUILD)/$(STOCK_FILE).1: $(BUILD)/rocblas.o $(BUILD)/rocblas_ops.o $(BUILD)/forward.o
	$(CC) -shared -xc /dev/null -o $(BUILD)/$(STOCK_FILE) -Wl,-soname,$(STOCK_FILE)
	$(LINK) -Wl,-soname,$(basename $(STOCK_FILE)),-Bsymbolic,--no-as-needed $(BUILD)/$(STOCK_FILE)

$(BUILD)/forward.o: $(BUILD)/rocblas.o rocblas/forward.awk
	nm $< >$(BUILD)/own.txt
	nm -D $(STOCK) >$(BUILD)/stock.txt
	awk -f rocblas/forward.awk $(BUILD)/own.txt $(BUILD)/stock.txt >$(BUILD)/forward.c
	$(CC) -c -fPIC '-DSTOCK_FILE="$(STOCK_FILE)"' -o $@ $(BUILD)/forward.c

$(BUILD)/rocblas.o: FLAGS += '-DSTOCK_FILE="$(STOCK_FILE)"' '-DSERVED_TARGETS="$(SERVED)"'
# As TensorFlow's own kernels do. Otherwise hipcc flushes them only on gfx803, which has no other
# multiply-add of full rate. That is what PyTorch's kernels do, and so the layers.
$(BUILD)/miopen_ops.o: FLAGS += -fgpu-flush-denormals-to-zero

# Each object is one unit, because HIP's headers take much of the time.
$(BUILD)/%_ops.o: $(wildcard ops/*) Makefile
	@mkdir -p $(@D)
	printf '#include "ops/%s.cpp"\n' tensor $($*_ops) >$(@:.o=.cpp)
	hipcc -O3 $(FLAGS) --offload-arch=$(TARGETS) -c -o $@ $(@:.o=.cpp)

$(BUILD)/%.o: $(wildcard */*.h */*.cpp) Makefile
	@mkdir -p $(@D)
	printf '#include "%s"\n' $(sort $(wildcard $*/*.cpp)) >$(@:.o=.cpp)
	$(CXX) -O1 $(FLAGS) -D__HIP_PLATFORM_AMD__ -c -o $@ $(@:.o=.cpp)

.DELETE_ON_ERROR:
