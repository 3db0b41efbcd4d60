//! What the examples share: a picture of a scene from above, as SVG, and a stopwatch.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Instant;

use cullis::{Error, Line, LineFlags, MAIN_VIEW, World};
use glam::Vec2;

const WIDTH: f32 = 960.0;
const LEGEND_HEIGHT: f32 = 64.0;
const PANEL_MARGIN: f32 = 16.0;

/// Colours are 0xRRGGBBAA, and later marks cover earlier ones.
pub struct Picture {
    low: Vec2,
    pixels_a_unit: f32,
    height: f32,
    marks: String,
    panel: String,
    panel_width: f32,
}

impl Picture {
    /// Shows the rectangle from `low`, at the top left, to `high`.
    pub fn new(low: Vec2, high: Vec2) -> Self {
        let pixels_a_unit = WIDTH / (high.x - low.x);
        let height = ((high.y - low.y) * pixels_a_unit).round();
        Self { low, pixels_a_unit, height, marks: String::new(), panel: String::new(), panel_width: 0.0 }
    }

    fn pixel(&self, point: Vec2) -> Vec2 {
        (point - self.low) * self.pixels_a_unit
    }

    pub fn dot(&mut self, center: Vec2, radius: f32, color: u32) {
        let (Vec2 { x, y }, radius, fill) =
            (self.pixel(center), radius * self.pixels_a_unit, paint("fill", color));
        if (0.0..WIDTH).contains(&x) && (0.0..self.height).contains(&y) {
            let _ = writeln!(self.marks, r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" {fill}/>"#);
        }
    }

    /// `width` is in pixels.
    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, color: u32) {
        let (a, b, stroke) = (self.pixel(from), self.pixel(to), paint("stroke", color));
        let path = format!("M{:.1} {:.1}L{:.1} {:.1}", a.x, a.y, b.x, b.y);
        let _ = writeln!(self.marks, r#"<path d="{path}" stroke-width="{width}" {stroke}/>"#);
    }

    /// Draws what a view gives for these kinds of line, seen along the axis `up`: 1 for y, 2 for z.
    #[allow(dead_code, reason = "not every example has a view")]
    pub fn outline(
        &mut self,
        world: &World,
        kinds: LineFlags,
        reach: f32,
        up: usize,
        width: f32,
    ) -> Result<(), Error> {
        let mut lines = vec![Line::default(); world.debug_lines_of(MAIN_VIEW, kinds, reach, &mut [])?];
        world.debug_lines_of(MAIN_VIEW, kinds, reach, &mut lines)?;
        let flat = |point: [f32; 3]| Vec2::new(point[0], point[3 - up]);
        lines.iter().for_each(|line| self.line(flat(line.start), flat(line.finish), width, line.color));
        Ok(())
    }

    /// Shows an image to the right of the scene, at twice its size. `colors` go row by row.
    #[allow(dead_code, reason = "not every example has one")]
    pub fn image_beside(&mut self, caption: &str, colors: &[u32], columns: usize) {
        self.panel_width = 2.0 * (columns as f32 + PANEL_MARGIN);
        let (width, height, left) = (self.panel_width, self.height, WIDTH + PANEL_MARGIN);
        let top = (height / 2.0).round() - (colors.len() / columns) as f32;
        self.panel = format!(
            r##"<rect x="{WIDTH}" width="{width}" height="{height}" fill="#1c2330"/>
<text x="{left}" y="{}" font-size="13" fill="#c9d1d9">{caption}</text>
<g transform="translate({left} {top}) scale(2)" shape-rendering="crispEdges">
"##,
            top - 10.0,
        );
        for (y, row) in colors.chunks(columns).enumerate() {
            let mut x = 0;
            for run in row.chunk_by(u32::eq) {
                let (width, fill) = (run.len(), paint("fill", run[0]));
                let _ = writeln!(self.panel, r#"<rect x="{x}" y="{y}" width="{width}" height="1" {fill}/>"#);
                x += width;
            }
        }
        self.panel += "</g>\n";
    }

    /// Writes `<name>.svg` into the target folder, with a title and a legend below the scene.
    pub fn save(&self, name: &str, title: &str, legend: &[(&str, u32)]) -> std::io::Result<()> {
        let (top, full, width) = (self.height, self.height + LEGEND_HEIGHT, WIDTH + self.panel_width);
        let mut svg = format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{full}" font-family="sans-serif" stroke="none">
<rect width="{WIDTH}" height="{full}" fill="#0d1117"/>
{}{}<rect y="{top}" width="{width}" height="{LEGEND_HEIGHT}" fill="#1c2330"/>
<text x="16" y="{}" font-size="16" fill="#ffffff">{title}</text>
"##,
            self.marks,
            self.panel,
            top + 25.0,
        );
        let mut x = 22.0;
        for &(label, color) in legend {
            let _ = writeln!(svg, r#"<circle cx="{x}" cy="{}" r="6" {}/>"#, top + 45.0, paint("fill", color));
            let _ = writeln!(
                svg,
                r##"<text x="{}" y="{}" font-size="13" fill="#c9d1d9">{label}</text>"##,
                x + 11.0,
                top + 50.0
            );
            x += 36.0 + 7.0 * label.len() as f32;
        }
        let folder = std::env::var_os("CARGO_TARGET_DIR").map_or(PathBuf::from("target"), PathBuf::from);
        let path = folder.join(name).with_extension("svg");
        std::fs::create_dir_all(folder)?;
        std::fs::write(&path, svg + "</svg>\n")?;
        println!("\nWrote {}", path.display());
        Ok(())
    }
}

fn paint(what: &str, color: u32) -> String {
    match color & 0xff {
        0xff => format!(r##"{what}="#{:06x}""##, color >> 8),
        alpha => format!(r##"{what}="#{:06x}" {what}-opacity="{:.2}""##, color >> 8, alpha as f32 / 255.0),
    }
}

/// Times one part of each frame.
#[derive(Default)]
pub struct Stopwatch {
    laps: Vec<f64>,
}

impl Stopwatch {
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.laps.push(start.elapsed().as_secs_f64());
        result
    }

    /// Prints a row of a table with the median lap.
    pub fn print(&mut self, label: &str) {
        self.laps.sort_by(f64::total_cmp);
        row(label, format_args!("{:.0} µs", 1e6 * self.laps[self.laps.len() / 2]));
    }
}

pub fn row(label: &str, value: impl std::fmt::Display) {
    println!("  {label:<44}{:>12}", value.to_string());
}
