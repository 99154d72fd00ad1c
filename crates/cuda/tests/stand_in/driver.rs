//! A stand-in for the CUDA driver, whose device is the host. It runs the kernels' own functions thread by thread.
//!
//! Work waits on its stream until that is synchronised, fresh memory holds garbage, and every call needs the context.
//! Each thread of a test has its own state.

#![allow(non_snake_case, clippy::undocumented_unsafe_blocks)]

use std::alloc::{Layout, alloc};
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char};
use ulpcmp_cuda::kernels::{BLOCK, DISTANCES, Lane, MOST_THREADS, Memory, WARP, look, publish};

const CONTEXT: usize = 7;
const ILLEGAL_ADDRESS: i32 = 700;
const INVALID_CONTEXT: i32 = 201;

type Work = (usize, Box<dyn FnOnce()>);
type Kernel = unsafe extern "C" fn(*mut Memory, u32);

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    static QUEUED: RefCell<Vec<Work>> = const { RefCell::new(Vec::new()) };
    static CALLS_TO_ERROR: Cell<u32> = const { Cell::new(0) };
    static LOSES_A_WARP: Cell<bool> = const { Cell::new(false) };
}

/// That call from now fails, counting from 1. Returns what was left of the last such count.
#[unsafe(no_mangle)]
extern "C" fn fail_call(number: u32) -> u32 {
    CALLS_TO_ERROR.replace(number)
}

#[unsafe(no_mangle)]
extern "C" fn lose_a_warp(loses: bool) {
    LOSES_A_WARP.set(loses);
}

/// Queues a copy as a producer would, without a context.
#[unsafe(no_mangle)]
extern "C" fn produce(to: *mut u8, from: *const u8, bytes: usize, stream: usize) {
    let copy = move || unsafe { to.copy_from(from, bytes) };
    QUEUED.with_borrow_mut(|queued| queued.push((stream, Box::new(copy))));
}

fn call(work: impl FnOnce()) -> i32 {
    match CALLS_TO_ERROR.replace(CALLS_TO_ERROR.get().saturating_sub(1)) {
        1 => ILLEGAL_ADDRESS,
        _ if DEPTH.get() == 0 => INVALID_CONTEXT,
        _ => {
            work();
            0
        }
    }
}

unsafe extern "C" fn run<L: Lane, const FIGURES: bool>(memory: *mut Memory, threads: u32) {
    // Backwards, so that the list is not in order.
    for warp in (u32::from(LOSES_A_WARP.get())..threads / WARP).rev() {
        let own = |lane| unsafe { look::<L, FIGURES>(memory, warp * WARP + lane, threads) };
        let mut shares = Vec::from_iter((0..WARP).map(own));
        for distance in DISTANCES {
            let (near, far) = shares.split_at_mut(distance as usize);
            for (own, other) in near.iter_mut().zip(far) {
                own.0.merge(&other.0);
                own.1.merge(&other.1);
            }
        }
        unsafe { publish::<FIGURES>(memory, warp, &shares[0]) };
    }
}

macro_rules! driver {
    ($($name:ident($($argument:tt: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        extern "C" fn $name($($argument: $type),*) -> i32 {
            unsafe { $body }
        }
    )*};
}

driver! {
    cuInit(_: u32) { 0 }
    cuDeviceGet(device: *mut i32, ordinal: i32) { *device = ordinal; if ordinal == 0 { 0 } else { 101 } }
    cuDevicePrimaryCtxRetain(context: *mut usize, _: i32) { *context = CONTEXT; 0 }
    cuDevicePrimaryCtxRelease_v2(_: i32) { 0 }
    cuCtxPushCurrent_v2(context: usize) {
        assert_eq!((context, DEPTH.replace(1)), (CONTEXT, 0));
        0
    }
    cuCtxPopCurrent_v2(_: *mut usize) {
        assert_eq!(DEPTH.replace(0), 1);
        0
    }
    cuModuleLoadData(module: *mut *const c_char, image: *const c_char) { call(|| *module = image) }
    cuModuleUnload(_: usize) { call(|| ()) }
    cuModuleGetFunction(function: *mut Kernel, module: *const c_char, name: *const c_char) {
        let [ptx, name] = [module, name].map(|text| CStr::from_ptr(text).to_str().unwrap());
        assert!(ptx.contains(&format!(".entry {name}(")));
        call(|| function.write(match name {
            "screen_f32" => run::<f32, false>,
            "screen_f64" => run::<f64, false>,
            "survey_f32" => run::<f32, true>,
            "survey_f64" => run::<f64, true>,
            _ => unreachable!(),
        }))
    }
    cuMemAlloc_v2(address: *mut *mut u8, bytes: usize) {
        call(|| {
            *address = alloc(Layout::from_size_align(bytes, 256).unwrap());
            (*address).write_bytes(0xa5, bytes);
        })
    }
    cuMemFree_v2(_: usize) { call(|| ()) }
    cuMemcpyHtoDAsync_v2(to: *mut u8, from: *const u8, bytes: usize, stream: usize) {
        call(|| produce(to, from, bytes, stream))
    }
    cuMemcpyDtoHAsync_v2(to: *mut u8, from: *const u8, bytes: usize, stream: usize) {
        call(|| produce(to, from, bytes, stream))
    }
    cuLaunchKernel(
        kernel: Kernel, blocks: u32, _: u32, _: u32, threads: u32, _: u32, _: u32, _: u32, stream: usize,
        arguments: *const *const *mut Memory, _: usize
    ) {
        assert!(threads == BLOCK && (1..=MOST_THREADS / BLOCK).contains(&blocks));
        let memory = **arguments;
        let work = Box::new(move || kernel(memory, blocks * threads));
        call(|| QUEUED.with_borrow_mut(|queued| queued.push((stream, work))))
    }
    cuStreamSynchronize(stream: usize) {
        let (own, others): (Vec<_>, _) = QUEUED.take().into_iter().partition(|work| work.0 == stream);
        QUEUED.set(others);
        call(|| own.into_iter().for_each(|work| work.1()))
    }
    cuGetErrorName(code: i32, name: *mut *const c_char) {
        *name = c"CUDA_ERROR_ILLEGAL_ADDRESS".as_ptr();
        i32::from(code != ILLEGAL_ADDRESS)
    }
}
