//! The few calls of the CUDA driver that the kernels need. It is loaded at run time, so nothing links it.

use crate::Error;
use crate::kernels::{BLOCK, Memory};
use libloading::Library;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::{null, null_mut};

/// A context, a module, a function or a stream.
pub type Handle = usize;

const PTX: &str = concat!(include_str!("kernels.ptx"), "\0");

macro_rules! calls {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {
        #[allow(non_snake_case)]
        struct Driver {
            $($name: unsafe extern "C" fn($($type),*) -> c_int,)*
            error_name: unsafe extern "C" fn(c_int, *mut *const c_char) -> c_int,
        }

        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl Driver {
            unsafe fn load(path: &str) -> Result<Self, libloading::Error> {
                // SAFETY: the caller names a CUDA driver, which has these signatures. It is never unloaded.
                unsafe {
                    let library = std::mem::ManuallyDrop::new(Library::new(path)?);
                    Ok(Self {
                        $($name: *library.get(stringify!($name))?,)*
                        error_name: *library.get("cuGetErrorName")?,
                    })
                }
            }

            $(unsafe fn $name(&self, $($argument: $type),*) -> Result<(), Error> {
                // SAFETY: the caller meets the driver's terms.
                self.check(stringify!($name), unsafe { (self.$name)($($argument),*) })
            })*
        }
    };
}

calls! {
    cuInit(flags: c_uint);
    cuDeviceGet(device: *mut c_int, ordinal: c_int);
    cuDevicePrimaryCtxRetain(context: *mut Handle, device: c_int);
    cuDevicePrimaryCtxRelease_v2(device: c_int);
    cuCtxPushCurrent_v2(context: Handle);
    cuCtxPopCurrent_v2(context: *mut Handle);
    cuModuleLoadData(module: *mut Handle, image: *const u8);
    cuModuleUnload(module: Handle);
    cuModuleGetFunction(function: *mut Handle, module: Handle, name: *const c_char);
    cuMemAlloc_v2(address: *mut u64, bytes: usize);
    cuMemFree_v2(address: u64);
    cuMemcpyHtoDAsync_v2(to: u64, from: *const c_void, bytes: usize, stream: Handle);
    cuMemcpyDtoHAsync_v2(to: *mut c_void, from: u64, bytes: usize, stream: Handle);
    cuStreamSynchronize(stream: Handle);
    cuLaunchKernel(
        function: Handle, blocks: c_uint, blocks_y: c_uint, blocks_z: c_uint, threads: c_uint, threads_y: c_uint,
        threads_z: c_uint, shared_bytes: c_uint, stream: Handle, arguments: *mut *mut c_void, extra: *mut *mut c_void
    );
}

impl Driver {
    fn check(&self, call: &'static str, code: c_int) -> Result<(), Error> {
        if code == 0 {
            return Ok(());
        }
        let mut name = null();
        // SAFETY: where it succeeds, it gives a static string.
        let name =
            unsafe { ((self.error_name)(code, &mut name) == 0).then(|| CStr::from_ptr(name)) };
        let name = name.map_or(format!("CUDA error {code}"), |name| {
            name.to_string_lossy().into()
        });
        Err(Error::Cuda { call, name })
    }
}

/// The kernels and their [`Memory`], in the primary context of one device.
pub struct Device {
    driver: Driver,
    device: c_int,
    context: Handle,
    module: Handle,
    memory: u64,
}

impl Device {
    /// `path` must name a CUDA driver.
    pub unsafe fn open(path: &str, ordinal: i32) -> Result<Self, Error> {
        // SAFETY: each call gets a place for its result, and the handles of the calls before it.
        unsafe {
            let driver = Driver::load(path)
                .map_err(|error| Error::Unavailable(format!("{path} does not load: {error}")))?;
            let (mut device, mut context) = (0, 0);
            driver.cuInit(0)?;
            driver.cuDeviceGet(&mut device, ordinal)?;
            driver.cuDevicePrimaryCtxRetain(&mut context, device)?;
            let mut own = Self {
                driver,
                device,
                context,
                module: 0,
                memory: 0,
            };
            own.in_context(|own| {
                let (driver, bytes) = (&own.driver, size_of::<Memory>() + SPARE_BYTES);
                driver.cuModuleLoadData(&mut own.module, PTX.as_ptr())?;
                driver.cuMemAlloc_v2(&mut own.memory, bytes)
            })?;
            Ok(own)
        }
    }

    /// The thread has its own context back afterwards.
    fn in_context(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // SAFETY: the context is retained for as long as this lasts.
        unsafe { self.driver.cuCtxPushCurrent_v2(self.context)? };
        let result = work(self);
        // SAFETY: it was pushed above.
        result.and(unsafe { self.driver.cuCtxPopCurrent_v2(&mut 0) })
    }

    /// The address of an offset in its memory.
    pub fn address(&self, offset: usize) -> u64 {
        self.memory + offset as u64
    }

    /// Has `work` queue copies and launches behind all that is on a `stream`, and waits for them, even after an error.
    pub unsafe fn queue(
        &mut self,
        stream: Handle,
        work: impl FnOnce(&Queue) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.in_context(|device| {
            let queued = work(&Queue { device, stream });
            // SAFETY: the caller gives a stream of this context.
            queued.and(unsafe { device.driver.cuStreamSynchronize(stream) })
        })
    }
}

/// Behind the [`Memory`], for the arrays of the self-test.
pub const SPARE_BYTES: usize = 8 << 10;

/// Offsets are in the device's memory, and must be within it. What is copied must outlive [`Device::queue`].
#[derive(Clone, Copy)]
pub struct Queue<'a> {
    device: &'a Device,
    stream: Handle,
}

impl Queue<'_> {
    pub unsafe fn write<T: ?Sized>(&self, offset: usize, from: &T) -> Result<(), Error> {
        let (driver, to) = (&self.device.driver, self.device.address(offset));
        let (from, bytes) = ((&raw const *from).cast(), size_of_val(from));
        // SAFETY: the caller's terms.
        unsafe { driver.cuMemcpyHtoDAsync_v2(to, from, bytes, self.stream) }
    }

    /// Any bytes must be a valid `T`.
    pub unsafe fn read<T: ?Sized>(&self, offset: usize, to: &mut T) -> Result<(), Error> {
        let (driver, from) = (&self.device.driver, self.device.address(offset));
        let (bytes, to) = (size_of_val(to), (&raw mut *to).cast());
        // SAFETY: the caller's terms.
        unsafe { driver.cuMemcpyDtoHAsync_v2(to, from, bytes, self.stream) }
    }

    /// The memory must have a job for the kernel of that name.
    pub unsafe fn launch(&self, name: &CStr, blocks: u32) -> Result<(), Error> {
        let (Self { device, stream }, mut kernel) = (*self, 0);
        let mut arguments = [(&raw const device.memory).cast_mut().cast()];
        let (driver, list) = (&device.driver, arguments.as_mut_ptr());
        // SAFETY: each kernel takes that one address, which the driver copies before it returns.
        unsafe {
            driver.cuModuleGetFunction(&mut kernel, device.module, name.as_ptr())?;
            driver.cuLaunchKernel(
                kernel,
                blocks,
                1,
                1,
                BLOCK,
                1,
                1,
                0,
                stream,
                list,
                null_mut(),
            )
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: nothing is queued. The driver answers a handle that is still 0 with an error.
        unsafe {
            _ = self.in_context(|own| {
                _ = own.driver.cuMemFree_v2(own.memory);
                own.driver.cuModuleUnload(own.module)
            });
            _ = self.driver.cuDevicePrimaryCtxRelease_v2(self.device);
        }
    }
}
