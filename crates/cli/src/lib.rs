//! The `ulpcmp` command. It is a library so that the Python package can run it.
//! The flags and the exit statuses are stable; these functions are not.

mod by_value;
mod compare;
mod entries;
mod flags;
mod input;
mod log;
mod output;
mod pairing;
mod tightest;
mod unread;
mod values;

pub use ulpcmp_host::Status;

use anyhow::{Context, Result};
use flags::Options;
use indicatif::{ProgressBar, ProgressStyle};
use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use ulpcmp::Report;
use ulpcmp_host::{Run, printable};

const PROGRESS: &str = "{wide_bar} {percent:>3}% {eta:>4}";

/// Runs the command on the process's own streams. The first argument is the program's name.
pub fn main(args: impl IntoIterator<Item = OsString>) -> Status {
    let args = Vec::from_iter(args);
    let out = &mut BufWriter::new(anstream::stdout());
    let parsed = flags::command().try_get_matches_from(&args);
    if parsed.as_ref().err().is_none_or(clap::Error::use_stderr) {
        output::junit::withdraw_earlier(&args);
    }
    let status = match parsed {
        Ok(matches) => choose_mode(&matches, out),
        Err(help) if !help.use_stderr() => write!(out, "{}", help.render().ansi())
            .map(|()| Status::Passed)
            .map_err(Into::into),
        Err(usage) => {
            // If the message cannot be written either, the exit status still tells.
            let _ = write!(anstream::stderr(), "{}", usage.render().ansi());
            return Status::Refused;
        }
    };
    let flushed = out.flush().context(output::UNWRITABLE);
    let status = status.and_then(|status| flushed.map(|()| status));
    status.unwrap_or_else(|error| {
        let cause = shortened(format!("{error:#}"));
        let _ = writeln!(anstream::stderr(), "error: {}", printable(&cause));
        Status::Refused
    })
}

/// Keeps both ends of a long message, since the cause and the advice come last.
fn shortened(mut message: String) -> String {
    const END_BYTES: usize = 400;
    if message.len() > 2 * END_BYTES {
        let [from, to] =
            [END_BYTES, message.len() - END_BYTES].map(|it| message.floor_char_boundary(it));
        message.replace_range(from..to, " [...] ");
    }
    message
}

/// The command without its output, for a fuzzer, which would else spend its time on the flags.
pub fn repeatable(args: impl IntoIterator<Item = OsString>) -> Result<impl Fn() -> Status> {
    let options = Options::new(&flags::command().try_get_matches_from(args)?)?;
    Ok(move || execute(&options, &mut io::sink()).unwrap_or(Status::Refused))
}

fn choose_mode(matches: &clap::ArgMatches, out: &mut dyn Write) -> Result<Status> {
    let options = Options::new(matches)?;
    if let Some(shell) = options.completions {
        // The generator panics if it cannot write.
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut flags::command(), "ulpcmp", &mut script);
        io::copy(&mut &script[..], out)?;
        return Ok(Status::Passed);
    }
    if options.man {
        clap_mangen::Man::new(flags::command()).render(out)?;
        return Ok(Status::Passed);
    }
    execute(&options, out)
}

fn execute(options: &Options, out: &mut dyn Write) -> Result<Status> {
    let mut run = Run::default();
    let done = match &options.log {
        Some(path) => log::read(path, options, &mut run),
        None => compare_inputs(options, &mut run),
    };
    if let Err(error) = done {
        run.errors.push(format!("{error:#}"));
    }
    let is_empty = |report: &Report| report.compared() + report.masked_out() == 0;
    let mut reports = run.rows.iter().map(|row| row.verdict.report());
    if run.status() == Status::Passed && reports.all(|report| report.is_some_and(is_empty)) {
        run.errors.push("there are no values to compare".into());
    }
    output::write(&run, options, out)
}

fn compare_inputs(options: &Options, run: &mut Run) -> Result<()> {
    let jobs = pairing::pair(options, run)?;
    let progress = ProgressBar::new(jobs.iter().map(pairing::Job::size).sum());
    progress.set_style(ProgressStyle::with_template(PROGRESS)?);
    for job in &jobs {
        let end = progress.position() + job.size();
        run.rows.push(compare::row(job, options, &progress));
        run.notes.extend(job.notes.take());
        progress.set_position(end);
    }
    progress.finish_and_clear();
    run.explain_equality(|name| format!("give it a rule, such as --rule {name:?} abs=1"));
    if let Some(path) = &options.heat_map {
        output::heat_map::draw(path, &jobs, run, options).context("no heat map was drawn")?;
    }
    Ok(())
}
