//! Convex polyhedra by the double description method, in exact integers.
//!
//! A polyhedron is a cone in one more dimension: coordinate 0 is the constant. A ray that is positive
//! there is a vertex, and the others are directions in which the polyhedron has no end.

use super::budget::{Budget, Spent};

/// A point, a direction, or the coefficients of a linear form.
pub(super) type Row = Vec<i64>;

/// Past this, a constraint is not applied.
const MAX_RAYS: usize = 160;

pub(super) fn gcd(mut a: i128, mut b: i128) -> i128 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a.abs()
}

/// Entries stay below this, so that no sum of products overflows.
const LARGEST: i128 = 1 << 55;

pub(super) fn dot(a: &[i64], b: &[i64]) -> i128 {
    a.iter().zip(b).map(|(&x, &y)| i128::from(x) * i128::from(y)).sum()
}

/// The smallest integer row in this direction, unless it is too large.
pub(super) fn reduced(wide: &[i128]) -> Option<Row> {
    let mut divisor = 0;
    for &entry in wide {
        if divisor == 1 {
            break;
        }
        divisor = gcd(entry, divisor);
    }
    let narrow = |entry: i128| (entry.abs() < LARGEST).then_some(entry as i64);
    wide.iter().map(|&entry| narrow(if divisor > 1 { entry / divisor } else { entry })).collect()
}

/// `p * a + q * b`, reduced.
pub(super) fn combined(p: i128, a: &[i64], q: i128, b: &[i64]) -> Option<Row> {
    let (p, q) = (i128::from(i64::try_from(p).ok()?), i128::from(i64::try_from(q).ok()?));
    reduced(&a.iter().zip(b).map(|(&x, &y)| p * i128::from(x) + q * i128::from(y)).collect::<Vec<_>>())
}

pub(super) fn negated(row: &[i64]) -> Row {
    row.iter().map(|entry| -entry).collect()
}

pub(super) fn unit(width: usize, place: usize) -> Row {
    (0..width).map(|index| i64::from(index == place)).collect()
}

#[derive(Clone)]
struct Ray {
    row: Row,
    /// A bit for each applied constraint on whose boundary the ray lies.
    touches: u128,
}

/// The generators of a cone, narrowed one constraint at a time.
pub(super) struct Cone {
    lines: Vec<Row>,
    rays: Vec<Ray>,
    applied: u32,
}

impl Cone {
    /// All points whose coordinates are at least zero wherever `natural` says so.
    pub fn new(natural: &[bool]) -> Self {
        let mut cone = Self { lines: Vec::new(), rays: Vec::new(), applied: 0 };
        for (place, &is_natural) in natural.iter().enumerate() {
            let row = unit(natural.len(), place);
            if is_natural && cone.applied < u128::BITS / 2 {
                cone.push_ray(row)
            } else {
                cone.lines.push(row)
            }
        }
        cone
    }

    /// Adds a ray that lies on every boundary but a new one, on which all the others lie.
    fn push_ray(&mut self, row: Row) {
        let bit = 1 << self.applied;
        self.rays.iter_mut().for_each(|ray| ray.touches |= bit);
        self.rays.push(Ray { row, touches: bit - 1 });
        self.applied += 1;
    }

    /// Keeps the points where `form` is at least zero, or is zero if `exact`.
    /// Gives false, and keeps every point, where the result would be too large.
    pub fn restrict(&mut self, form: &[i64], exact: bool, budget: &Budget) -> Result<bool, Spent> {
        budget.spend((self.rays.len() + self.lines.len() + 4) * (form.len() + 8))?;
        if self.applied == u128::BITS || form.iter().any(|&entry| i128::from(entry).abs() >= LARGEST) {
            return Ok(false);
        }
        match self.lines.iter().position(|line| dot(line, form) != 0) {
            Some(line) => Ok(self.cut_line(line, form, exact).is_some()),
            None => self.cut_rays(form, exact, budget),
        }
    }

    fn cut_line(&mut self, index: usize, form: &[i64], exact: bool) -> Option<()> {
        let line = &self.lines[index];
        let line = if dot(line, form) > 0 { line.clone() } else { negated(line) };
        let slide = |row: &Row| combined(dot(&line, form), row, -dot(row, form), &line);
        let others = self.lines.iter().enumerate().filter(|&(other, _)| other != index);
        let lines = others.map(|(_, row)| slide(row)).collect::<Option<_>>()?;
        let rays = self.rays.iter().map(|ray| Some(Ray { row: slide(&ray.row)?, touches: ray.touches }));
        self.rays = rays.collect::<Option<_>>()?;
        self.lines = lines;
        if !exact {
            self.push_ray(line);
        }
        Some(())
    }

    fn cut_rays(&mut self, form: &[i64], exact: bool, budget: &Budget) -> Result<bool, Spent> {
        let sides: Vec<i128> = self.rays.iter().map(|ray| dot(&ray.row, form)).collect();
        let kept = |side: i128| side == 0 || (side > 0 && !exact);
        if sides.iter().all(|&side| kept(side)) {
            return Ok(true);
        }
        let bit = 1 << self.applied;
        let mut crossings = Vec::new();
        for (inner, &above) in self.rays.iter().zip(&sides).filter(|(_, side)| **side > 0) {
            for (outer, &below) in self.rays.iter().zip(&sides).filter(|(_, side)| **side < 0) {
                budget.spend(self.rays.len() / 2 + form.len())?;
                // Two rays span an edge when no third lies on all the boundaries that both do.
                let shared = inner.touches & outer.touches;
                if self.rays.iter().filter(|ray| ray.touches & shared == shared).nth(2).is_some() {
                    continue;
                }
                match combined(above, &outer.row, -below, &inner.row) {
                    Some(row) if crossings.len() + self.rays.len() < MAX_RAYS => {
                        crossings.push(Ray { row, touches: shared | bit });
                    }
                    _ => return Ok(false),
                }
            }
        }
        for (mut ray, side) in self.rays.drain(..).zip(sides).filter(|&(_, side)| kept(side)) {
            ray.touches |= if side == 0 { bit } else { 0 };
            crossings.push(ray);
        }
        self.rays = crossings;
        self.applied += 1;
        Ok(true)
    }

    /// Whether `form` is at least zero throughout.
    pub fn entails(&self, form: &[i64]) -> bool {
        self.lines.iter().all(|line| dot(line, form) == 0)
            && self.rays.iter().all(|ray| dot(&ray.row, form) >= 0)
    }

    /// The rays, with each line as two.
    fn generators(&self) -> impl Iterator<Item = Row> {
        let lines = self.lines.iter().flat_map(|line| [line.clone(), negated(line)]);
        self.rays.iter().map(|ray| ray.row.clone()).chain(lines)
    }

    /// The polyhedron of the values of `forms`.
    pub fn image(&self, forms: &[Row]) -> Polyhedron {
        if self.rays.iter().all(|ray| ray.row[0] == 0) {
            return Polyhedron::default();
        }
        let map = |row: Row| {
            let values = forms.iter().map(|form| dot(form, &row));
            reduced(&std::iter::once(i128::from(row[0])).chain(values).collect::<Vec<_>>())
        };
        let rays = self.generators().map(map).collect::<Option<_>>();
        Polyhedron::new(rays.unwrap_or_else(|| Self::everything(forms.len() + 1)))
    }

    fn everything(width: usize) -> Vec<Row> {
        Self::new(&(0..width).map(|place| place == 0).collect::<Vec<_>>()).generators().collect()
    }
}

/// A polyhedron as vertices and directions, some perhaps redundant. With none it is empty.
#[derive(Clone, Default)]
pub(super) struct Polyhedron {
    pub rays: Vec<Row>,
}

impl Polyhedron {
    pub fn new(mut rays: Vec<Row>) -> Self {
        rays.retain(|ray| ray.iter().any(|&entry| entry != 0));
        rays.sort_unstable();
        rays.dedup();
        Self { rays }
    }

    pub fn is_empty(&self) -> bool {
        self.rays.is_empty()
    }

    pub fn entails(&self, form: &[i64]) -> bool {
        self.rays.iter().all(|ray| dot(ray, form) >= 0)
    }

    /// Whether `form` is above zero throughout.
    pub fn entails_strictly(&self, form: &[i64]) -> bool {
        self.rays.iter().all(|ray| dot(ray, form) >= i128::from(ray[0] > 0))
    }

    /// Forms that are at least zero throughout. They describe it exactly, unless it is too intricate.
    pub fn constraints(&self, budget: &Budget) -> Result<Vec<Row>, Spent> {
        let mut dual = Cone::new(&vec![false; self.rays.first().map_or(0, Vec::len)]);
        for ray in &self.rays {
            if !dual.restrict(ray, false, budget)? {
                break;
            }
        }
        Ok(dual.generators().filter(|form| self.entails(form)).collect())
    }
}
