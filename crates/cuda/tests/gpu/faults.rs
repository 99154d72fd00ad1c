//! What only the stand-in can be made to do.

use crate::format::F32;
use crate::rig::{Case, PATH, is_real, symbol};
use ulpcmp::{Gate, Rules, Tolerance};
use ulpcmp_cuda::kernels::Memory;
use ulpcmp_cuda::{Error, Gpu};

const _: () = assert!(size_of::<Memory>() < 8 << 20);

macro_rules! on_stand_in {
    ($(fn $name:ident() $body:block)*) => {$(
        #[test]
        fn $name() {
            if !is_real() $body
        }
    )*};
}

/// Subnormals that pass, of which only the host can tell.
fn close_calls() -> (Case, Rules) {
    (
        Case::flat([F32; 2], 300, |_| [2, 3]),
        Rules::new(Tolerance::rel(0.5)),
    )
}

on_stand_in! {
    fn an_error_of_any_call_is_given_as_itself() {
        let ((case, mut rules), fail_call) = (close_calls(), symbol::<extern "C" fn(u32) -> u32>("fail_call"));
        for _ in 0..2 {
            for number in 1.. {
                fail_call(number);
                let verdict = case.passes(&rules);
                if fail_call(0) > 0 {
                    assert!(number > 6 && verdict == Ok(true));
                    break;
                }
                assert!(verdict.unwrap_err().to_string().starts_with("CUDA_ERROR_ILLEGAL_ADDRESS in cu"));
            }
            rules.set_gate(Gate::MaxRelL2(1.0));
        }
    }

    fn pairs_that_no_thread_counts_never_pass() {
        let (case, rules) = close_calls();
        symbol::<extern "C" fn(bool)>("lose_a_warp")(true);
        assert_eq!(case.passes(&rules), Err(Error::NeedsHost));
        assert_eq!(case.run(&rules).err(), Some(Error::NeedsHost));
        assert!(unsafe { Gpu::with_driver(&PATH, 0) }.is_err());
    }

    fn work_goes_behind_the_callers_stream() {
        let (mut case, rules) = close_calls();
        let produce = symbol::<extern "C" fn(u64, *const u32, usize, usize)>("produce");
        produce(case.arrays[1].address, &9, 4, 55);
        assert_eq!(case.passes(&rules), Ok(true));
        case.stream = 55;
        assert_eq!(case.passes(&rules), Ok(false));
    }

    fn it_is_off_by_default_and_needs_a_driver_and_a_device() {
        let reason = |opened: Result<Gpu, Error>| opened.err().unwrap().to_string();
        assert!(reason(Gpu::open(0)).contains("ULPCMP_CUDA=1"));
        assert!(reason(unsafe { Gpu::with_driver("no-such-driver", 0) }).contains("does not load"));
        assert_eq!(reason(unsafe { Gpu::with_driver(&PATH, 1) }), "CUDA error 101 in cuDeviceGet");
    }
}
