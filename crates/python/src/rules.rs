//! The keyword options.

use crate::running::exception;
use anyhow::{anyhow, bail};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use ulpcmp::{Budget, DType, Tolerance};
use ulpcmp_host::{GATES, parse_form};

#[pyclass(frozen, module = "ulpcmp._native")]
pub struct Rules {
    bounds: Option<Tolerance>,
    equal_nan: bool,
    /// Whether the options let a float array be narrower than the expected one.
    #[pyo3(get)]
    allows_narrower: bool,
    /// All but the tolerance.
    rest: ulpcmp::Rules,
}

const TOLERANCE_ADVICE: &str =
    "; a tolerance is text, as in tolerance=\"ulps=2,abs=1e-6,nan_equal\"";

/// The options that have not been read yet.
struct Unread<'py>(Bound<'py, PyDict>);

impl<'py> Unread<'py> {
    fn take<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let value = if self.0.is_empty() {
            None
        } else {
            self.0.get_item(name)?
        };
        let Some(value) = value else { return Ok(None) };
        self.0.del_item(name)?;
        let py = self.0.py();
        value
            .extract::<Option<T>>()
            .map_err(Into::into)
            .map_err(|error: PyErr| {
                let message = format!("{name}={value:?} is invalid: {}", error.value(py));
                match error.is_instance_of::<PyTypeError>(py) {
                    true => PyTypeError::new_err(message),
                    false => PyValueError::new_err(message),
                }
            })
    }

    fn tolerance(&self, name: &str) -> PyResult<Option<Tolerance>> {
        let with_advice = |error: PyErr| {
            PyTypeError::new_err(format!("{}{TOLERANCE_ADVICE}", error.value(self.0.py())))
        };
        self.take::<String>(name)
            .map_err(with_advice)?
            .map(|text| text.parse().map_err(exception))
            .transpose()
    }
}

fn bounds(
    text: Option<Tolerance>,
    rtol: Option<f64>,
    atol: Option<f64>,
) -> anyhow::Result<Option<Tolerance>> {
    match (text, rtol, atol) {
        (text, None, None) => Ok(text),
        (None, Some(rtol), Some(atol)) => Ok(Some(Tolerance::abs_rel(atol, rtol))),
        (None, ..) => bail!("rtol and atol must come together, or not at all"),
        (Some(_), ..) => bail!("give either a tolerance, or rtol and atol"),
    }
}

fn budget(
    count: Option<u64>,
    fraction: Option<f64>,
    limit: Option<Tolerance>,
) -> anyhow::Result<Option<Budget>> {
    match (count, fraction, limit) {
        (None, None, None) => Ok(None),
        (Some(count), None, Some(limit)) => Ok(Some(Budget::count(count, limit))),
        (None, Some(fraction), Some(limit)) => Ok(Some(Budget::fraction(fraction, limit))),
        _ => Err(anyhow!(
            "a budget takes an outlier_limit, and either outliers or outlier_fraction"
        )),
    }
}

#[pymethods]
impl Rules {
    /// Options that were stored with an accumulator were valid then, and are not validated again.
    #[new]
    #[pyo3(signature = (options, *, were_stored = false))]
    fn new(options: &Bound<'_, PyDict>, were_stored: bool) -> PyResult<Self> {
        let options = Unread(options.copy()?);
        let equal_nan = options.take("equal_nan")?;
        let bounds = bounds(
            options.tolerance("tolerance")?,
            options.take("rtol")?,
            options.take("atol")?,
        )
        .map_err(exception)?;
        let mut rest = ulpcmp::Rules::new(Tolerance::EXACT);
        rest.budget = budget(
            options.take("outliers")?,
            options.take("outlier_fraction")?,
            options.tolerance("outlier_limit")?,
        )
        .map_err(exception)?;
        rest.min_compared = options.take("min_compared")?;
        rest.max_zero_fraction = options.take("max_zero_fraction")?;
        rest.ignore_below = options.take("ignore_below")?;
        rest.each_slice = options.take("each_slice")?;
        rest.threads = options.take("threads")?.unwrap_or(0);
        for (gate, _) in GATES {
            if let Some(limit) = options.take(gate(0.0).name())? {
                rest.set_gate(gate(limit));
            }
        }
        let rules = Self {
            bounds,
            allows_narrower: options.take("check_dtype")? == Some(false) || bounds.is_some(),
            equal_nan: equal_nan == Some(true),
            rest,
        };
        if let Some((name, _)) = options.0.iter().next() {
            let advice = match &*name.to_string() {
                name if name.starts_with("check_") => "; devices and strides are never checked",
                name if format!("{name}=1").parse::<Tolerance>().is_ok() => TOLERANCE_ADVICE,
                name if format!("ulps=1,{name}").parse::<Tolerance>().is_ok() => TOLERANCE_ADVICE,
                _ => "",
            };
            return Err(PyTypeError::new_err(format!(
                "there is no option {name:?}{advice}"
            )));
        }
        if equal_nan == Some(false)
            && rules
                .bounds
                .is_some_and(|bounds| bounds == bounds.nan_equal())
        {
            return Err(PyValueError::new_err(
                "equal_nan is False, but the tolerance has nan_equal",
            ));
        }
        if !were_stored {
            rules
                .with_default(Tolerance::EXACT)
                .validate()
                .map_err(exception)?;
        }
        Ok(rules)
    }

    fn same_as(&self, other: &Self) -> bool {
        let of_verdicts = |options: &Self| {
            let mut rest = options.rest;
            rest.threads = 0;
            (
                options.bounds,
                options.equal_nan,
                options.allows_narrower,
                rest,
            )
        };
        of_verdicts(self) == of_verdicts(other)
    }

    #[getter]
    fn is_any_finite(&self) -> bool {
        self.bounds.is_some_and(|bounds| bounds.is_any_finite())
    }

    /// `passes` gives the verdict under the text of a tolerance.
    fn tightest(&self, form: &str, passes: &Bound<'_, PyAny>) -> PyResult<Option<String>> {
        let like = self.with_default(Tolerance::EXACT).tolerance;
        let passes =
            |tolerance: Tolerance| anyhow::Ok(passes.call1((tolerance.to_string(),))?.is_truthy()?);
        let found = parse_form(form).and_then(|form| form.tightest(like, passes));
        let found = found.map_err(|error| error.downcast().unwrap_or_else(exception))?;
        Ok(found.map(|tolerance| tolerance.to_string()))
    }
}

impl Rules {
    pub fn with_default(&self, default: Tolerance) -> ulpcmp::Rules {
        let mut rules = self.rest;
        rules.has_default_check = self.bounds.is_none();
        rules.tolerance = self.bounds.unwrap_or(default);
        if self.equal_nan {
            rules.tolerance = rules.tolerance.nan_equal();
        }
        rules
    }
}

/// That of `torch.testing.assert_close`: the looser of the two types', and else equality, with nothing rounded.
pub fn torch_default(types: &[DType]) -> Tolerance {
    let loosest_first = [
        DType::Bf16,
        DType::F16,
        DType::F32,
        DType::C64,
        DType::F64,
        DType::C128,
    ];
    let loosest = loosest_first
        .into_iter()
        .find(|dtype| types.contains(dtype));
    loosest.map_or(Tolerance::abs(0.0), |dtype| {
        Tolerance::default_between(dtype, dtype)
    })
}
