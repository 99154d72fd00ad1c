//! The `ulpcmp` command. It is a library so that the Python package can run it.
//! The flags and the exit statuses are stable; these functions are not.

mod compare;
mod entries;
mod flags;
mod input;
mod integers;
mod log;
mod output;
mod pairing;
mod tightest;
mod unread;
mod values;

pub use ulpcmp_host::Status;

use anyhow::{Context, Result};
use clap_complete::Shell;
use flags::Options;
use indicatif::ProgressBar;
use output::Run;
use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use ulpcmp_host::printable;

/// Runs the command on the process's own streams. The first argument is the program's name.
pub fn main(args: impl IntoIterator<Item = OsString>) -> Status {
    let (args, out) = (
        Vec::from_iter(args),
        &mut BufWriter::new(anstream::stdout()),
    );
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
    status
        .and_then(|status| flushed.map(|()| status))
        .unwrap_or_else(|error| {
            let _ = writeln!(
                anstream::stderr(),
                "error: {}",
                printable(&format!("{error:#}"))
            );
            Status::Refused
        })
}

/// The command without its output, for a fuzzer, which would else spend its time on the flags.
pub fn repeatable(args: impl IntoIterator<Item = OsString>) -> Result<impl Fn() -> Status> {
    let options = Options::new(&flags::command().try_get_matches_from(args)?)?;
    Ok(move || execute(&options, &mut io::sink()).unwrap_or(Status::Refused))
}

fn choose_mode(matches: &clap::ArgMatches, out: &mut dyn Write) -> Result<Status> {
    if let Some(&shell) = matches.get_one::<Shell>("completions") {
        // The generator panics if it cannot write.
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut flags::command(), "ulpcmp", &mut script);
        io::copy(&mut &script[..], out)?;
        return Ok(Status::Passed);
    }
    execute(&Options::new(matches)?, out)
}

fn execute(options: &Options, out: &mut dyn Write) -> Result<Status> {
    let run = match &options.log {
        Some(path) => log::read(path, options.reports),
        None => compare_inputs(options),
    };
    output::write(&run, options, out)
}

fn compare_inputs(options: &Options) -> Run {
    let (mut jobs, mut run) = pairing::pair(options);
    integers::hold_equal(&mut jobs, options);
    let progress = ProgressBar::new(jobs.iter().map(pairing::Job::size).sum());
    progress.set_style(output::progress_style());
    for job in &jobs {
        let end = progress.position() + job.size();
        run.rows.push(compare::row(job, options, &progress));
        progress.set_position(end);
    }
    progress.finish_and_clear();
    run.notes.extend(integers::advice(&run.rows));
    if let Some(path) = &options.heat_map {
        match output::heat_map::draw(path, &jobs, &run, options) {
            Ok(true) => {}
            Ok(false) => run
                .notes
                .push("no heat map was drawn, since no values were compared".into()),
            Err(error) => run.errors.push(format!("no heat map was drawn: {error:#}")),
        }
    }
    run
}
