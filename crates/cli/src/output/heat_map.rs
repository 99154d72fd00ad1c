//! The errors of one tensor as an SVG.

use crate::compare::prepare;
use crate::flags::Options;
use crate::pairing::Job;
use crate::values::{Tiling, flatten_if_deep, in_one_tile};
use anyhow::{Context, Result, bail};
use plotters::coord::Shift;
use plotters::prelude::*;
use std::ops::Range;
use std::path::Path;
use ulpcmp::{ErrorMap, MapCell, Outcome};
use ulpcmp_host::{Run, printable, worst_place};

/// The most rows and columns of cells.
const GRID: [usize; 2] = [64, 128];

const PALE: f64 = 0.3;
const FONT: &str = "sans-serif";
const NOT_COMPARED: RGBColor = RGBColor(200, 200, 200);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// The name of an axis, and the coordinates that the map covers.
type Ruler = (String, Range<usize>);

/// The number and the outcome of the first row that failed, or after a pass of that with the largest relative error.
fn worth_drawing(run: &Run) -> Option<(usize, &Outcome)> {
    let rows = run.rows.iter().enumerate();
    let mut all = Vec::from_iter(rows.filter_map(|(at, row)| Some((at, row.verdict.outcome()?))));
    all.retain(|(_, outcome)| outcome.report().compared() > 0);
    let failed = all.iter().find(|(_, outcome)| !outcome.passed());
    let error = |outcome: &Outcome| outcome.norms.map_or(0.0, |norms| norms.rel_l2());
    let largest = all.iter().min_by(|a, b| error(b.1).total_cmp(&error(a.1)));
    failed.or(largest).copied()
}

pub fn draw(path: &Path, jobs: &[Job], run: &mut Run, options: &Options) -> Result<()> {
    let Some((number, outcome)) = worth_drawing(run) else {
        let note = "no heat map was drawn, since no values were compared";
        run.notes.push(note.into());
        return Ok(());
    };
    let (mut sides, rules) = prepare(&jobs[number], options)?;
    flatten_if_deep(&mut sides)?;
    let shape = sides[0].shape();
    let axes = match options.heat_map_axes.as_deref() {
        None => run.rows[number].verdict.map_axes(shape),
        Some(&[rows, columns]) => [rows, columns],
        Some(_) => bail!("--heat-map-axes takes two axes"),
    };

    let tiling = Tiling::largest(&sides, options.memory_bytes());
    let tile = tiling.around(worst_place(outcome));
    let title = printable(&jobs[number].name).to_string();
    let mut subtitle = format!("{}; shape {shape:?}", verdict_of(outcome));
    if !tiling.is_whole() {
        subtitle += &format!(", of which only {tile:?} is drawn");
    }
    let mut svg = String::new();
    in_one_tile(&sides, tile.clone(), |pairs, _| {
        let mut cells = vec![MapCell::default(); GRID[0] * GRID[1]];
        let map = pairs.compare(&rules, |subject| subject.error_map(axes, GRID, &mut cells))?;
        let covered = |axis: usize| tile.get(axis).cloned().unwrap_or(0..1);
        let [mut rows, mut columns] = axes.map(|axis| (format!("axis {axis}"), covered(axis)));
        if axes[0] == axes[1] {
            rows.0 += ": the start of each line";
            rows.1.end = rows.1.start + map.size[0] * map.cell_size[0];
            columns = ("place in the line".into(), 0..map.cell_size[0]);
        }
        let root = SVGBackend::with_string(&mut svg, (1000, 620)).into_drawing_area();
        root.fill(&WHITE)?;
        let below = root.margin(10, 0, 0, 0).titled(&title, (FONT, 22))?;
        let (left, right) = below.titled(&subtitle, (FONT, 15))?.split_horizontally(850);
        let errors = map.cells.iter().map(|cell| cell.max_abs.log10());
        let errors = errors.filter(|error| error.is_finite());
        let top = errors.clone().reduce(f64::max).unwrap_or(0.0);
        // The darkest colour is left for no error at all.
        let span = errors.fold(top, f64::min) - std::f64::consts::LOG10_2..top;
        draw_cells(&left, &map, [rows, columns], &span)?;
        draw_legend(&right, &span)?;
        Ok(root.present()?)
    })?;
    std::fs::write(path, svg).with_context(|| format!("cannot write {path:?}"))
}

fn verdict_of(outcome: &Outcome) -> String {
    let (failures, tolerance) = (outcome.report().failures(), outcome.report().tolerance());
    let failed_gate = outcome.gates().find(|verdict| verdict.check().is_err());
    match (outcome.check(), failed_gate) {
        (Ok(()), _) => format!("passed {tolerance}"),
        _ if failures > 0 => format!("failed: {failures} values exceed {tolerance}"),
        (_, Some(it)) => format!("failed {} with {:.4}", it.gate().name(), it.figure()),
        (Err(failure), None) => format!("failed: {}", failure.kind()),
    }
}

/// `span` has the logarithms of the finite errors.
fn colour(logarithm: f64, span: &Range<f64>) -> RGBColor {
    ViridisRGB::get_color(((logarithm - span.start) / (span.end - span.start)).clamp(0.0, 1.0))
}

/// Tiles, lanes and heads begin at multiples of a power of two.
fn ticks(range: &Range<usize>) -> Vec<usize> {
    let step = range.len().div_ceil(8).next_power_of_two();
    Vec::from_iter((range.start.next_multiple_of(step)..=range.end).step_by(step))
}

fn draw_cells(
    area: &Area,
    map: &ErrorMap,
    [(row_name, rows), (column_name, columns)]: [Ruler; 2],
    span: &Range<f64>,
) -> Result<()> {
    let mut chart = ChartBuilder::on(area)
        .margin(15)
        .x_label_area_size(45)
        .y_label_area_size(85)
        .build_cartesian_2d(
            columns.clone().with_key_points(ticks(&columns)),
            (rows.end..rows.start).with_key_points(ticks(&rows)),
        )?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_mesh()
        .x_desc(column_name)
        .y_desc(row_name)
        .label_style((FONT, 14))
        .draw()?;

    let corner = |row: usize, column: usize| {
        let x = columns.end.min(columns.start + column * map.cell_size[1]);
        let y = rows.end.min(rows.start + row * map.cell_size[0]);
        (x, y)
    };
    // A failure among small values would be lost beside the errors that large ones may have.
    let has_failures = map.cells.iter().any(|cell| cell.failures > 0);
    chart.draw_series(map.cells.iter().enumerate().map(|(number, cell)| {
        let (row, column) = (number / map.size[1], number % map.size[1]);
        let colour = match cell.max_abs {
            _ if cell.compared == 0 => NOT_COMPARED,
            f64::INFINITY => RED,
            error => colour(error.log10(), span),
        };
        let is_pale = has_failures && cell.failures == 0;
        let fill = colour.mix(if is_pale { PALE } else { 1.0 }).filled();
        Rectangle::new([corner(row, column), corner(row + 1, column + 1)], fill)
    }))?;
    Ok(())
}

fn draw_legend(area: &Area, span: &Range<f64>) -> Result<()> {
    const STEPS: u32 = 64;
    let (bar, keys) = area.split_vertically(area.dim_in_pixel().1 - 70);
    let mut chart = ChartBuilder::on(&bar)
        .margin(15)
        .right_y_label_area_size(90)
        .build_cartesian_2d(0.0..1.0, span.clone())?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_mesh()
        .y_desc("largest |actual - expected| in a cell (pale: passes beside failures)")
        .label_style((FONT, 14));
    mesh.y_labels(5)
        .y_label_formatter(&|power| format!("{:.1e}", 10f64.powf(*power)))
        .draw()?;
    let level = |step: u32| span.end - (span.end - span.start) * f64::from(step) / f64::from(STEPS);
    chart.draw_series((0..STEPS).map(|step| {
        let corners = [(0.0, level(step)), (1.0, level(step + 1))];
        Rectangle::new(corners, colour(level(step), span).filled())
    }))?;
    for (y, colour, meaning) in [
        (5, RED, "NaN or infinity"),
        (30, NOT_COMPARED, "not compared"),
    ] {
        keys.draw(&Rectangle::new([(15, y), (30, y + 15)], colour.filled()))?;
        keys.draw(&Text::new(meaning, (36, y + 2), (FONT, 14)))?;
    }
    Ok(())
}
