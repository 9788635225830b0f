//! Linear programming in exact integers, for problems that the origin satisfies.

use super::budget::{Budget, Spent};
use super::cone::{Row, gcd, reduced};

/// A positive multiple of the `x >= 0` that maximises `objective · x` while `row[0] + row[1..] · x >= 0`
/// for every row. Each `row[0]` is at least zero. `None` where the numbers grow too large.
pub(super) fn maximise(objective: &[i64], rows: &[Row], budget: &Budget) -> Result<Option<Row>, Spent> {
    let width = objective.len();
    // Each line says: `line[scale] * basic = line[0] + line[1..scale] · free`. The last is the objective.
    let scale = width + 1;
    let mut lines: Vec<Row> = rows.iter().map(|row| [row, &[1][..]].concat()).collect();
    lines.push([&[0], objective, &[1]].concat());
    let mut free: Vec<usize> = (0..width).collect();
    let mut basic: Vec<usize> = (width..width + rows.len()).collect();
    budget.spend(lines.len() * width)?;
    // Always taking the lowest variable (Bland's rule) cannot cycle.
    while let Some(column) = (1..scale).filter(|&c| lines[rows.len()][c] > 0).min_by_key(|&c| free[c - 1]) {
        let slack = |a: usize, b: usize| i128::from(lines[a][0]) * -i128::from(lines[b][column]);
        let limiting = (0..rows.len()).filter(|&row| lines[row][column] < 0);
        let Some(row) = limiting.min_by(|&a, &b| slack(a, b).cmp(&slack(b, a)).then(basic[a].cmp(&basic[b])))
        else {
            return Ok(None);
        };
        budget.spend(lines.len() + 3 * width * lines.iter().filter(|line| line[column] != 0).count())?;
        if pivot(&mut lines, row, column).is_none() {
            return Ok(None);
        }
        std::mem::swap(&mut free[column - 1], &mut basic[row]);
    }
    let solved = || basic.iter().zip(&lines).filter(|&(&variable, _)| variable < width);
    let mut common: i128 = 1;
    for (_, line) in solved() {
        common *= i128::from(line[scale]) / gcd(common, line[scale].into());
        if i64::try_from(common).is_err() {
            return Ok(None);
        }
    }
    let mut solution = vec![0; width];
    solved().for_each(|(&variable, line)| {
        solution[variable] = i128::from(line[0]) * (common / i128::from(line[scale]));
    });
    Ok(reduced(&solution))
}

/// Solves line `row` for the variable of `column`, and substitutes it in the others.
fn pivot(lines: &mut [Row], row: usize, column: usize) -> Option<()> {
    let scale = lines[row].len() - 1;
    let mut solved = lines[row].clone();
    (solved[column], solved[scale]) = (-solved[scale], -solved[column]);
    let mut wide = Vec::new();
    for (index, line) in lines.iter_mut().enumerate() {
        if index != row && line[column] != 0 {
            let (own, other) = (i128::from(solved[scale]), i128::from(std::mem::take(&mut line[column])));
            wide.clear();
            wide.extend((0..scale).map(|c| own * i128::from(line[c]) + other * i128::from(solved[c])));
            wide.push(own * i128::from(line[scale]));
            *line = reduced(&wide)?;
        }
    }
    lines[row] = solved;
    Some(())
}
