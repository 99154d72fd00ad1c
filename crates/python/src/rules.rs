//! The keyword options.

use crate::running::exception;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use ulpcmp::{DType, Tolerance};
use ulpcmp_host::{GATES, Rule, budget, parse_form};

#[pyclass(frozen, module = "ulpcmp._native")]
pub struct Rules {
    rule: Rule,
    /// Before the arrays have had a say.
    as_given: ulpcmp::Rules,
    /// Only the pairs count, under this share of their tolerance.
    share: Option<f64>,
    /// Whether the options let a float array be narrower than the expected one.
    #[pyo3(get)]
    allows_narrower: bool,
}

const TOLERANCE_ADVICE: &str =
    "; a tolerance is text, as in tolerance=\"ulps=2,abs=1e-6,nan_equal\"";

/// The options that have not been read yet.
struct Unread<'py>(Bound<'py, PyDict>);

impl<'py> Unread<'py> {
    fn take<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.0.get_item(name)? else {
            return Ok(None);
        };
        self.0.del_item(name)?;
        value.extract::<Option<T>>().map_err(|error| {
            let (error, py): (PyErr, _) = (error.into(), self.0.py());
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
        let text = self.take::<String>(name).map_err(with_advice)?;
        text.map(|text| text.parse().map_err(exception)).transpose()
    }

    fn bounds(&self) -> PyResult<Option<Tolerance>> {
        let text = self.tolerance("tolerance")?;
        let fault = match (text, self.take("rtol")?, self.take("atol")?) {
            (text, None, None) => return Ok(text),
            (None, Some(rtol), Some(atol)) => return Ok(Some(Tolerance::abs_rel(atol, rtol))),
            (None, ..) => "rtol and atol must come together, or not at all",
            (Some(_), ..) => "give either a tolerance, or rtol and atol",
        };
        Err(PyValueError::new_err(fault))
    }

    fn require_empty(&self) -> PyResult<()> {
        let Some((name, _)) = self.0.iter().next() else {
            return Ok(());
        };
        let advice = match &*name.to_string() {
            name if name.starts_with("check_") => "; devices and strides are never checked",
            name if format!("{name}=1").parse::<Tolerance>().is_ok() => TOLERANCE_ADVICE,
            name if format!("ulps=1,{name}").parse::<Tolerance>().is_ok() => TOLERANCE_ADVICE,
            _ => "",
        };
        let message = format!("there is no option {name:?}{advice}");
        Err(PyTypeError::new_err(message))
    }
}

#[pymethods]
impl Rules {
    /// Options that were stored with an accumulator were valid then, and are not validated again.
    #[new]
    #[pyo3(signature = (options, *, were_stored = false))]
    fn new(options: &Bound<'_, PyDict>, were_stored: bool) -> PyResult<Self> {
        let options = Unread(options.copy()?);
        let mut rule = Rule::default();
        let bounds = options.bounds()?;
        match options.take("equal_nan")? {
            Some(true) => rule.modifiers.push(Tolerance::nan_equal),
            Some(false) if bounds.is_some_and(|bounds| bounds == bounds.nan_equal()) => {
                let message = "equal_nan is False, but the tolerance has nan_equal";
                return Err(PyValueError::new_err(message));
            }
            _ => {}
        }
        rule.bounds = bounds;
        let (count, fraction) = (options.take("outliers")?, options.take("outlier_fraction")?);
        let limit = options.tolerance("outlier_limit")?;
        let rest = &mut rule.rest;
        rest.budget = budget(count, fraction, limit).map_err(exception)?;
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
        let is_allowed = options.take("check_dtype")? == Some(false);
        let allows_narrower = is_allowed || bounds.is_some() || rule.has_logits();
        let as_given = rule.untyped();
        // These come from `_options.py` and `_entries.py`, and not from users.
        let (has_baseline, has_bounds) = options.take("_arrays")?.unwrap_or((false, false));
        let layer: Option<([String; 2], Vec<usize>)> = options.take("_layer")?;
        if !has_bounds {
            rule.complete(has_baseline);
            if let Some((types, shape)) = layer {
                let [expected, actual] = types.map(|name| name.parse().map_err(exception));
                rule.follow([expected?, actual?], &shape);
            }
        }
        if options.take("_must_be_equal")? == Some(true) {
            rule = rule.equality();
        }
        let share = options.take("_share")?;
        options.require_empty()?;
        if !were_stored {
            rule.untyped().validate().map_err(exception)?;
        }
        Ok(Self {
            rule,
            as_given,
            share,
            allows_narrower,
        })
    }

    fn same_as(&self, other: &Self) -> bool {
        let (mut ours, theirs) = (self.as_given, other.as_given);
        // They do not change a verdict.
        ours.threads = theirs.threads;
        ours == theirs && self.allows_narrower == other.allows_narrower
    }

    #[getter]
    fn holds_integers_equal(&self) -> bool {
        self.rule.holds_integers_equal()
    }

    /// `passes` gives the verdict under the text of a tolerance.
    fn tightest(&self, form: &str, passes: &Bound<'_, PyAny>) -> PyResult<Option<String>> {
        let like = self.rule.untyped().tolerance;
        let passes =
            |tolerance: Tolerance| anyhow::Ok(passes.call1((tolerance.to_string(),))?.is_truthy()?);
        let found = parse_form(form).and_then(|form| form.tightest(like, passes));
        let found = found.map_err(|error| error.downcast().unwrap_or_else(exception))?;
        Ok(found.map(|tolerance| tolerance.to_string()))
    }
}

impl Rules {
    /// `types` names those that choose the default tolerance.
    pub fn for_types(&self, types: &[String]) -> ulpcmp::Rules {
        let mut rules = self.rule.with_default(torch_default(types));
        if let Some(share) = self.share {
            rules = rules.without_gates();
            (rules.tolerance, rules.has_default_check) = (rules.tolerance.times(share), false);
            (rules.min_compared, rules.max_zero_fraction) = (Some(0), None);
        }
        rules
    }
}

/// That of `torch.testing.assert_close`: the looser of the two types', and else equality, with nothing rounded.
fn torch_default(types: &[String]) -> Tolerance {
    use DType::{Bf16, C64, C128, F16, F32, F64};
    let mut loosest_first = [Bf16, F16, F32, C64, F64, C128].into_iter();
    match loosest_first.find(|dtype| types.iter().any(|name| name == dtype.name())) {
        Some(dtype) => Tolerance::default_between(dtype, dtype),
        None => Tolerance::abs(0.0),
    }
}
