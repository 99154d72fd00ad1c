//! What benchdnn knows of the primitive under test, and the conditions that it derives from that.

use super::{Compare, DataType};

/// Where the primitive ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// A CPU.
    #[default]
    Cpu,
    /// A GPU that is not NVIDIA's.
    Gpu,
    /// An NVIDIA GPU.
    NvidiaGpu,
}

/// The `fpmath` mode: the precision to which f32 arithmetic may be lowered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MathMode {
    /// Not at all.
    #[default]
    Strict,
    /// To bf16.
    Bf16,
    /// To f16.
    F16,
    /// To tf32, to which benchdnn gives the epsilon of bf16.
    Tf32,
    /// To any. benchdnn exits if an f32 pair from an NVIDIA GPU then needs the epsilon.
    Any,
}

/// One post-op.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PostOp {
    /// An element-wise function, with its alpha.
    Eltwise(Eltwise, f32),
    /// A binary operation.
    Binary(Binary),
    /// Accumulation into the destination.
    Sum,
    /// A depthwise convolution.
    Depthwise,
    /// PReLU.
    Prelu,
}

impl PostOp {
    /// The post-op that benchdnn calls `name`, such as `relu`, `add`, `sum` or `dw`. Only element-wise ones have an `alpha`.
    #[must_use]
    pub fn named(name: &str, alpha: f32) -> Option<Self> {
        match name {
            "sum" => Some(Self::Sum),
            "dw" => Some(Self::Depthwise),
            "prelu" => Some(Self::Prelu),
            _ => (Eltwise::named(name).map(|function| Self::Eltwise(function, alpha)))
                .or(Binary::named(name).map(Self::Binary)),
        }
    }
}

macro_rules! algorithms {
    ($(#[$doc:meta])* $type:ident { $($name:ident $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $type {
            $(#[doc = concat!("`", $text, "`.")] $name,)*
        }

        impl $type {
            fn named(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

algorithms! {
    /// The function of an element-wise post-op. `Dst` marks the variants that use the destination.
    Eltwise {
        Abs "abs", Clip "clip", ClipV2 "clip_v2", ClipV2Dst "clip_v2_dst", Elu "elu", EluDst "elu_dst",
        Exp "exp", ExpDst "exp_dst", GeluErf "gelu_erf", GeluTanh "gelu_tanh", HardSigmoid "hardsigmoid",
        HardSwish "hardswish", Linear "linear", Log "log", Logistic "logistic", LogisticDst "logistic_dst",
        Mish "mish", Pow "pow", Relu "relu", ReluDst "relu_dst", Round "round", SoftRelu "soft_relu",
        Sqrt "sqrt", SqrtDst "sqrt_dst", Square "square", Swish "swish", Tanh "tanh", TanhDst "tanh_dst",
    }
}

algorithms! {
    /// The operation of a binary post-op.
    Binary {
        Add "add", Sub "sub", Mul "mul", Div "div", Max "max", Min "min",
        Ge "ge", Gt "gt", Le "le", Lt "lt", Eq "eq", Ne "ne",
    }
}

/// What the settings and the data type together allow.
#[derive(Clone, Copy, Default)]
pub(super) struct Conditions {
    pub has_eltwise: bool,
    pub has_exp: bool,
    pub allows_nans: bool,
    pub has_binary_comparison: bool,
    pub has_binary_arithmetic: bool,
    pub zeroes_negatives: bool,
}

impl Conditions {
    pub fn new(settings: &Compare, data_type: DataType) -> Self {
        use {Binary as B, DataType as T, Eltwise as E};
        let mut all = Self {
            has_eltwise: settings.eltwise_hint,
            allows_nans: settings.nan_hint
                || matches!(data_type, T::F16 | T::E8M0 | T::F8E5M2 | T::F8E4M3),
            zeroes_negatives: data_type == T::U8,
            ..Self::default()
        };
        for post_op in settings.post_ops {
            match *post_op {
                PostOp::Eltwise(function, alpha) => {
                    all.has_eltwise = true;
                    all.has_exp |= function == E::Exp;
                    all.allows_nans |= matches!(
                        function,
                        E::Exp | E::ExpDst | E::Log | E::Pow | E::Sqrt | E::SqrtDst | E::Square
                    );
                    all.zeroes_negatives |= function == E::Abs
                        || alpha == 0.0
                            && matches!(function, E::Clip | E::ClipV2 | E::Elu | E::Relu);
                }
                PostOp::Binary(B::Add | B::Sub | B::Mul | B::Div) => {
                    all.has_binary_arithmetic = true
                }
                PostOp::Binary(_) => all.has_binary_comparison = true,
                PostOp::Sum | PostOp::Depthwise | PostOp::Prelu => {}
            }
        }
        all
    }
}
