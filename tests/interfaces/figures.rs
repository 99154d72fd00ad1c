//! The Rust part of `test_interfaces.py`. It reads that test's files, and prints a line for each case.

use ulpcmp::{
    Budget, Comparison, Complex, Error, Gate, Gating, Item, PairsWith, Scaled, Storable, Tolerance,
    View, bf16, f16,
};

fn read<T: Storable>(name: &str, shape: &[usize]) -> Result<View<'static, T>, Error> {
    View::from_le_bytes(std::fs::read(format!("{name}.bin")).unwrap().leak(), shape)
}

fn matrix<T: Storable>(name: &str) -> Result<View<'static, T>, Error> {
    read(name, &[16, 64])
}

fn print<E: Item, A: PairsWith<E>>(
    case: &str,
    comparison: Comparison<E, A>,
    gating: Gating,
    gate: Gate,
) -> Result<(), Error> {
    let Ok(report) = comparison.report() else {
        println!("{case}\trefused");
        return Ok(());
    };
    let gate = gating.gate(gate);
    let (Ok(figure)
    | Err(Error::GateFailed {
        measured: figure, ..
    })) = gate
    else {
        return gate.map(drop);
    };
    let (passed, norms) = (report.passed() && gate.is_ok(), comparison.norms()?);
    print!(
        "{case}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{figure}",
        if passed { "passed" } else { "failed" },
        report.compared(),
        report.failures(),
        report
            .first_failure()
            .map_or(-1, |pair| pair.index() as i64),
        report.max_abs().unwrap().value(),
        norms.rel_l2(),
        norms.cosine(),
    );
    let diagnosis = match gate {
        Ok(_) => comparison.diagnose()?,
        Err(_) => comparison.diagnose_gate()?,
    };
    diagnosis
        .findings()
        .for_each(|finding| print!("\t{finding}"));
    println!();
    Ok(())
}

fn main() -> Result<(), Error> {
    let (expected, tile) = (matrix::<f32>("reference")?, matrix::<bf16>("tile")?);
    let it = Comparison::new(&expected, &tile).tolerance(Tolerance::ulps(1));
    print("tile", it, it.gating(), Gate::MaxRelL2(0.05))?;
    print(
        "refusal",
        it.tolerance(Tolerance::BITWISE),
        it.gating(),
        Gate::MaxRelL2(0.05),
    )?;

    let codes = matrix::<i8>("codes")?;
    let (scales, zero_points) = (
        read::<f32>("scales", &[16, 1])?,
        read("zero_points", &[16, 1])?,
    );
    let actual = Scaled::per_axis(&codes, 0, &scales)?.zero_points(&zero_points)?;
    let it =
        Comparison::new(&expected, &actual).tolerance(Tolerance::ulp_error(0.501).saturating());
    print("channels", it, it.each_slice(0), Gate::MinSnrDb(30.0))?;

    let (spectrum, halved) = (
        matrix::<Complex<f64>>("spectrum")?,
        matrix::<Complex<f32>>("halved")?,
    );
    let it = Comparison::new(&spectrum, &halved).tolerance(Tolerance::abs_rel(1e-5, 1e-3));
    print("spectrum", it, it.gating(), Gate::MinCosine(0.99))?;

    let (scores, outliers) = (matrix::<f64>("scores")?, matrix::<f32>("outliers")?);
    let it = Comparison::new(&scores, &outliers)
        .tolerance(Tolerance::abs(1e-3).nan_equal())
        .ignore_below(-1e3);
    let budget = Budget::count(3, Tolerance::abs(0.1));
    print(
        "budget",
        it.budget(budget),
        it.gating(),
        Gate::MinPearson(0.9),
    )?;
    print(
        "guard",
        it.budget(budget).min_compared(1024),
        it.gating(),
        Gate::MaxNmse(0.1),
    )?;

    let (offset, trusted) = (matrix::<f16>("offset")?, matrix::<f16>("trusted")?);
    let it = Comparison::new(&expected, &offset).tolerance(Tolerance::ANY_FINITE);
    print("baseline", it, it.baseline(&trusted), Gate::MaxL2Ratio(2.0))
}
