//! What the images share.

#![no_std]

/// Links `$body` with arguments that the compiler cannot see through. The image is never run.
#[macro_export]
macro_rules! link {
    (|$expected:ident: $e:ty, $actual:ident: $a:ty, $tolerance:ident| $body:expr) => {{
        use core::hint::black_box;
        let $expected: &[$e] = black_box(&[]);
        let $actual: &[$a] = black_box(&[]);
        let $tolerance = black_box(ulpcmp::Tolerance::EXACT);
        black_box(&$body);
    }};
}

/// A whole image that does nothing but `$body`, so that its size can be measured.
#[macro_export]
macro_rules! flash_image {
    (|$expected:ident, $actual:ident, $tolerance:ident| $body:expr) => {
        #[cortex_m_rt::entry]
        fn main() -> ! {
            loop {
                $crate::link!(|$expected: f32, $actual: f32, $tolerance| $body);
            }
        }

        #[panic_handler]
        fn halt(_: &core::panic::PanicInfo) -> ! {
            loop {}
        }
    };
}

/// A panic handler that calls a function which does not exist. The image links only if the linker
/// can discard the handler, that is, if nothing can panic.
#[macro_export]
macro_rules! forbid_panics {
    () => {
        #[panic_handler]
        fn forbidden(_: &core::panic::PanicInfo) -> ! {
            unsafe extern "C" {
                safe fn a_panic_path_was_linked() -> !;
            }
            a_panic_path_was_linked()
        }
    };
}

/// A panic handler that prints the message, and fails the run.
#[macro_export]
macro_rules! exit_on_panic {
    () => {
        #[panic_handler]
        fn fail(panic: &core::panic::PanicInfo) -> ! {
            semihosting::eprintln!("{panic}");
            semihosting::process::exit(101)
        }
    };
}

/// The bytes of stack that `call` writes to, found by painting the stack beforehand.
#[inline(never)]
pub fn stack_used_by(call: &mut dyn FnMut()) -> usize {
    const PAINT: u32 = 0xa5c3_5a3c;
    const PAINTED_WORDS: usize = 16 << 10;
    let top: *mut u32;
    // SAFETY: this only reads the stack pointer.
    unsafe { core::arch::asm!("mov {}, sp", out(reg) top, options(nomem, nostack)) };
    for depth in 1..=PAINTED_WORDS {
        // SAFETY: the RAM below the stack pointer is free, and no interrupt is enabled.
        unsafe { top.wrapping_sub(depth).write_volatile(PAINT) };
    }
    core::hint::black_box(call)();
    let mut depth = PAINTED_WORDS;
    // SAFETY: as above.
    while depth > 0 && unsafe { top.wrapping_sub(depth).read_volatile() } == PAINT {
        depth -= 1;
    }
    depth * size_of::<u32>()
}
