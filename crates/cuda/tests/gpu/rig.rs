//! The device under test: the stand-in or, with `ULPCMP_CUDA=1`, the first GPU.

use crate::format::Format;
use libloading::{Library, Symbol, library_filename};
use std::sync::LazyLock;
use ulpcmp::{Chunk, DType, Dynamic, Input, Layout, Operand, Outcome, Rules};
use ulpcmp_cuda::{DRIVER, Error, Gpu, Tensor};

pub fn is_real() -> bool {
    std::env::var("ULPCMP_CUDA").as_deref() == Ok("1")
}

pub static PATH: LazyLock<String> = LazyLock::new(|| {
    if is_real() {
        return DRIVER.into();
    }
    let own = std::env::current_exe().unwrap();
    let path = own
        .with_file_name("../examples")
        .join(library_filename("stand_in"));
    assert!(
        path.exists(),
        "build the stand-in: leave out --test, or add --examples"
    );
    path.to_str().unwrap().into()
});

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| unsafe { Gpu::with_driver(&PATH, 0) }.unwrap());

pub fn symbol<T>(name: &str) -> Symbol<'static, T> {
    static LIBRARY: LazyLock<Library> = LazyLock::new(|| unsafe { Library::new(&*PATH) }.unwrap());
    unsafe { LIBRARY.get(name) }.unwrap()
}

macro_rules! cuda {
    ($name:ident($($argument:expr => $type:ty),*)) => {
        assert_eq!(symbol::<extern "C" fn($($type),*) -> i32>(stringify!($name))($($argument),*), 0)
    };
}

fn in_context(work: impl FnOnce()) {
    LazyLock::force(&GPU);
    let mut context = 0;
    cuda!(cuDevicePrimaryCtxRetain(&mut context => *mut usize, 0 => i32));
    cuda!(cuCtxPushCurrent_v2(context => usize));
    work();
    cuda!(cuCtxPopCurrent_v2(&mut context => *mut usize));
}

/// The same codes on the host and on the device.
pub struct Array {
    dtype: DType,
    pub bytes: Vec<u8>,
    allocation: u64,
    pub address: u64,
}

impl Array {
    /// It starts `offset` elements into its allocation, and ends with it.
    pub fn new(format: &Format, codes: impl Iterator<Item = u64>, offset: usize) -> Self {
        let bytes = Vec::from_iter(
            codes.flat_map(|code| code.to_le_bytes().into_iter().take(format.width())),
        );
        let (skipped, mut allocation) = (offset * format.width(), 0);
        in_context(|| {
            cuda!(cuMemAlloc_v2(&mut allocation => *mut u64, skipped + bytes.len() => usize));
            let to = allocation + skipped as u64;
            cuda!(cuMemcpyHtoDAsync_v2(to => u64, bytes.as_ptr() => *const u8, bytes.len() => usize, 0 => usize));
            cuda!(cuStreamSynchronize(0 => usize));
        });
        Self {
            dtype: format.name.parse().unwrap(),
            bytes,
            allocation,
            address: allocation + skipped as u64,
        }
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        in_context(|| cuda!(cuMemFree_v2(self.allocation => u64)));
    }
}

pub struct Case {
    pub arrays: Vec<Array>,
    pub shape: Vec<usize>,
    pub strides: Vec<isize>,
    pub stream: usize,
}

impl Case {
    pub fn flat(formats: [&Format; 2], len: usize, pair: impl Fn(usize) -> [u64; 2]) -> Self {
        let array = |side: usize| Array::new(formats[side], (0..len).map(|at| pair(at)[side]), 0);
        Self {
            arrays: vec![array(0), array(1)],
            shape: vec![len],
            strides: vec![1],
            stream: 0,
        }
    }

    pub fn tensors(&self) -> Vec<Tensor<'_>> {
        let tensor = |&Array { address, dtype, .. }: &Array| Tensor {
            address,
            dtype,
            strides: &self.strides,
        };
        self.arrays.iter().map(tensor).collect()
    }

    pub fn passes(&self, rules: &Rules) -> Result<bool, Error> {
        unsafe { GPU.passes(rules, &self.shape, &self.tensors(), self.stream) }
    }

    pub fn run(&self, rules: &Rules) -> Result<Outcome, Error> {
        unsafe { GPU.run(rules, &self.shape, &self.tensors(), self.stream) }
    }

    /// Holds both calls to the host, and gives the outcome unless the rules are refused.
    pub fn assert_as_on_host(&self, rules: &Rules) -> Option<Outcome> {
        let layout = Layout::new(&self.shape).strides(&self.strides);
        let sides = Vec::from_iter(
            self.arrays
                .iter()
                .map(|it| Operand::new(it.dtype, &it.bytes, layout).unwrap()),
        );
        let baseline = sides.get(2).map(|it| it as &dyn Input<Dynamic>);
        let mut rules = *rules;
        rules.wants_norms = true;
        let context = format!("{sides:?} by {:?} under {rules:?}", self.strides);
        let wanted = rules
            .run(&Chunk::new(&sides[0], &sides[1]), baseline)
            .map_err(Error::Refused);
        let found = self.run(&rules);
        assert_eq!(
            self.passes(&rules),
            wanted.clone().map(|it| it.passed()),
            "{context}"
        );
        let [ours, theirs] = [&found, &wanted].map(|it| it.as_ref().map(Outcome::report));
        assert_eq!(ours, theirs, "{context}");
        let (found, wanted) = (found.ok()?, wanted.ok()?);
        assert_eq!(
            found.check().err().map(|it| it.kind()),
            wanted.check().err().map(|it| it.kind()),
            "{context}"
        );
        let [(exact, near), (exact_wanted, near_wanted)] = [&found, &wanted].map(figures);
        assert_eq!(
            (exact, near.len()),
            (exact_wanted, near_wanted.len()),
            "{context}"
        );
        for (x, y) in near.into_iter().zip(near_wanted) {
            assert!(
                x == y || (x - y).abs() <= 1e-11 * y.abs(),
                "{x} for {y}: {context}"
            );
        }
        Some(found)
    }
}

/// Those that no order of adding changes, and the others. Those that may cancel are set beside their terms' sizes.
fn figures(outcome: &Outcome) -> (Vec<f64>, Vec<f64>) {
    let (mut exact, mut near) = (
        Vec::new(),
        Vec::from_iter(outcome.gates().map(|it| it.figure())),
    );
    if let Some(norms) = outcome.norms {
        let counts = [
            norms.finite_pairs(),
            norms.non_finite_passes(),
            norms.non_finite_failures(),
        ];
        exact.extend(counts.map(|count| count as f64));
        for norm in [norms.expected(), norms.actual(), norms.diff()] {
            exact.push(norm.linf());
            near.extend([norm.l1(), norm.l2()]);
        }
        near.extend([
            norms.cosine() + 2.0,
            norms.bias().max(f64::MIN) + 2.0 * norms.diff().linf(),
        ]);
    }
    (exact, near)
}
