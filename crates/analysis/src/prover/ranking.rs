//! Linear ranking functions: a weighted sum of sizes for each pattern of call, which no step raises.

use super::budget::{Budget, Spent};
use super::cone::{Polyhedron, Row, negated};
use super::simplex::maximise;

/// One step of a cycle, with the sizes of its two calls side by side.
pub(super) struct Transition<'a> {
    pub from: usize,
    pub to: usize,
    pub sizes: &'a Polyhedron,
}

pub(super) struct Ranking {
    /// For each pattern: a constant, and the weight of each size.
    pub weights: Vec<Row>,
    /// For each transition, whether it lowers the function.
    pub falls: Vec<bool>,
}

/// The function that falls on the most transitions, if one falls on any. `widths` counts each pattern's sizes.
///
/// Without a `floor` no weight is negative, so the function is never below zero. With one, weights have
/// any sign, and the function is bounded below wherever that transition is taken.
pub(super) fn rank(
    widths: &[usize],
    transitions: &[Transition],
    floor: Option<usize>,
    budget: &Budget,
) -> Result<Option<Ranking>, Spent> {
    let starts: Vec<usize> =
        (0..=widths.len()).map(|pattern| pattern + widths[..pattern].iter().sum::<usize>()).collect();
    let count = starts[widths.len()];
    // The function's value at one end of a ray, as a form in the weights.
    let value = |form: &mut Row, pattern: usize, sign: i64, constant: i64, sizes: &[i64]| {
        let terms = std::iter::once(&constant).chain(&sizes[..widths[pattern]]);
        form[starts[pattern]..].iter_mut().zip(terms).for_each(|(entry, size)| *entry += sign * size);
    };
    // Forms that must be at least zero, each with the transition whose fall it measures.
    let mut demands: Vec<(Row, Option<usize>)> = Vec::new();
    for (index, Transition { from, to, sizes }) in transitions.iter().enumerate() {
        budget.spend(sizes.rays.len() * (count + transitions.len()) * 4)?;
        for ray in &sizes.rays {
            let mut form = vec![0; count];
            value(&mut form, *from, 1, ray[0], &ray[1..]);
            if floor == Some(index) && ray[0] == 0 {
                demands.push((form.clone(), None));
            }
            value(&mut form, *to, -1, ray[0], &ray[1 + widths[*from]..]);
            demands.push((form, (ray[0] > 0).then_some(index)));
        }
    }
    demands
        .retain(|(form, falls)| falls.is_some() || form.iter().any(|&e| e < 0 || (e > 0 && floor.is_some())));
    demands.sort_unstable();
    demands.dedup();

    // The unknowns: the weights, their negative parts, and how far each transition falls, up to one.
    let signed = if floor.is_some() { 2 * count } else { count };
    let row = |constant: i64, form: &[i64], falls: Option<usize>| {
        let mut row = [&[constant], form, &negated(form)[..signed - count]].concat();
        row.extend((0..transitions.len()).map(|index| -i64::from(falls == Some(index))));
        row
    };
    let mut rows: Vec<Row> = demands.iter().map(|(form, falls)| row(0, form, *falls)).collect();
    rows.extend((0..transitions.len()).map(|index| row(1, &vec![0; count], Some(index))));
    let objective = [vec![0; signed], vec![1; transitions.len()]].concat();
    let Some(solution) = maximise(&objective, &rows, budget)? else { return Ok(None) };
    let negative = |place: usize| if floor.is_some() { solution[count + place] } else { 0 };
    let weights: Row = (0..count).map(|place| solution[place] - negative(place)).collect();

    // The solver's answer is checked, so that the proof does not rest on the solver.
    let mut falls = vec![true; transitions.len()];
    for (form, transition) in &demands {
        match (super::cone::dot(form, &weights).signum(), transition) {
            (-1, _) => return Ok(None),
            (0, Some(transition)) => falls[*transition] = false,
            _ => {}
        }
    }
    let bounded = floor.is_some() || weights.iter().all(|&weight| weight >= 0);
    let weights = starts.windows(2).map(|span| weights[span[0]..span[1]].to_vec()).collect();
    Ok((bounded && falls.contains(&true)).then_some(Ranking { weights, falls }))
}
