/* Names the target of build-archive whose code runs wherever this compiler's does. CMakeLists.txt reads the object. */

#if defined __linux__ && !defined ULPCMP_CROSSCOMPILING
#define TARGET "host"
#elif defined __linux__ && defined __x86_64__ && defined __LP64__
#define TARGET "x86_64-linux-gnu"
#elif defined __linux__ && defined __AARCH64EL__ && defined __LP64__
#define TARGET "aarch64-linux-gnu"
#elif defined __linux__
#error "ulpcmp has no cross build for this Linux"
#elif __riscv_xlen == 32 && __riscv_mul && __riscv_compressed && __riscv_float_abi_soft && !__riscv_32e
#define TARGET "riscv32"
#elif __ARM_ARCH_PROFILE != 'M' || !__ARMEL__
#error "ulpcmp has no build for this CPU and ABI"
#elif !__ARM_PCS_VFP && __ARM_FP && __ARM_FEATURE_DSP
#define TARGET "cortex-m4-softfp"
#elif !__ARM_PCS_VFP
#define TARGET "cortex-m0plus"
#elif __ARM_ARCH == 7 && __ARM_FP & 8
#define TARGET "cortex-m7-hard"
#elif __ARM_ARCH == 7 && __ARM_FP
#define TARGET "cortex-m4-hard"
#elif __ARM_FP & 8 && __ARM_FEATURE_DSP
#define TARGET "cortex-m55-hard"
#elif __ARM_FP
#define TARGET "cortex-m33-hard"
#else
#error "ulpcmp has no build for the hard-float ABI without an FPU"
#endif

const char ulpcmp_target[] = "ulpcmp target: " TARGET;
