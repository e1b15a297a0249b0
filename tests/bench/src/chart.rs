//! The comparison as bars, in SVG.

use crate::speed::Row;

const SERIES: [(&str, &str); 2] = [("spvforge -O2", "#0b6bcb"), ("spirv-opt -O", "#8a8f98")];
const BARS_START: f64 = 270.0;
const FULL_BAR: f64 = 420.0;
const BAR_HEIGHT: usize = 14;
const ROW_HEIGHT: usize = 40;
const LEGEND_HEIGHT: usize = 40;

/// Each row is scaled to its longest bar.
pub fn draw(rows: &[Row]) -> String {
    let mut shapes = String::new();
    for (index, (name, colour)) in SERIES.iter().enumerate() {
        let x = BARS_START + 130.0 * index as f64;
        shapes += &format!("<rect x='{x}' y='12' width='12' height='12' fill='{colour}'/>");
        shapes += &format!("<text x='{}' y='22'>{name}</text>\n", x + 17.0);
    }
    for (number, Row { measure, figures }) in rows.iter().enumerate() {
        let top = LEGEND_HEIGHT + number * ROW_HEIGHT;
        shapes +=
            &format!("<text x='{}' y='{}' text-anchor='end'>{measure}</text>\n", BARS_START - 10.0, top + 17);
        let longest = figures.iter().copied().fold(0.0, f64::max);
        for (index, (figure, (_, colour))) in figures.iter().zip(SERIES).enumerate() {
            let (y, width) = (top + index * BAR_HEIGHT, FULL_BAR * figure / longest);
            shapes +=
                &format!("<rect x='{BARS_START}' y='{y}' width='{width:.1}' height='12' fill='{colour}'/>");
            shapes +=
                &format!("<text x='{:.1}' y='{}'>{figure:.1}</text>\n", BARS_START + width + 5.0, y + 10);
        }
    }
    let height = LEGEND_HEIGHT + rows.len() * ROW_HEIGHT;
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='760' height='{height}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{shapes}</svg>\n"
    )
}
