//! Several columns at once: as the user names them, or as their numbers make them a series.

use crate::table::Table;
use crate::text::natural_order;
use crate::{Feature, Result, refuse};

/// What comes before the number in a name such as `x12` or `emb[3]`, and that number.
pub(super) fn numbered(name: &str) -> Option<(&str, u32)> {
    let name = name.trim_end_matches([']', ')']);
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
    Some((stem, name[stem.len()..].parse().ok()?))
}

/// The columns of a `pattern`: a name, a range `FIRST:LAST`, a start of names with `*`, or several
/// such with commas. A range or a start takes from the columns `offered`, in that order.
pub(super) fn matching(
    table: &Table,
    pattern: &str,
    offered: &[usize],
    field: &'static str,
) -> Result<Vec<usize>> {
    let (parts, mut columns) = (Vec::from_iter(pattern.split(',')), Vec::new());
    let mut rest = &parts[..];
    while !rest.is_empty() {
        // A name may have commas of its own.
        let whole = (1..=rest.len().min(8)).rev().find_map(|count| {
            let name = rest[..count].join(",");
            Some((table.find(&name).filter(|&it| table.name(it) == name.trim())?, count))
        });
        let (found, count) = match whole {
            Some((column, count)) => (vec![column], count),
            None => (part(table, rest[0].trim(), offered, field)?, 1),
        };
        if found.is_empty() {
            return Err(table.doubt(&[field], format!("it has no columns {:?}", rest[0])));
        }
        columns.extend(found);
        rest = &rest[count..];
    }
    Ok(columns)
}

fn part(table: &Table, part: &str, offered: &[usize], field: &'static str) -> Result<Vec<usize>> {
    let those = |test: &dyn Fn(&str) -> bool| {
        offered.iter().copied().filter(|&it| test(table.name(it))).collect()
    };
    if let Some(start) = part.strip_suffix('*') {
        return Ok(those(&|name| name.starts_with(start)));
    }
    let Some((first, last)) = part.split_once(':') else {
        return Ok(vec![table.called(part, field)?]);
    };
    let (first, last) = (table.called(first.trim(), field)?, table.called(last.trim(), field)?);
    Ok(match (numbered(table.name(first)), numbered(table.name(last))) {
        (Some((stem, low)), Some((same, high))) if stem == same => those(&|name| {
            numbered(name).is_some_and(|it| it.0 == stem && (low..=high).contains(&it.1))
        }),
        _ => offered.iter().copied().filter(|it| (first..=last).contains(it)).collect(),
    })
}

/// Some columns as features, in the order of their names.
pub(super) fn features(table: &Table, columns: &[usize]) -> Result<Vec<(usize, Feature)>> {
    let feature = |(place, &column): (usize, &usize)| {
        (column, Feature { name: table.name(column).into(), place, ..Feature::default() })
    };
    let mut features: Vec<_> = columns.iter().enumerate().map(feature).collect();
    features.sort_by_cached_key(|it| natural_order(&it.1.name));
    let is_twice =
        |pair: &&[(usize, Feature)]| pair[0].1.name == pair[1].1.name && !table.names.is_empty();
    if let Some(pair) = features.windows(2).find(is_twice) {
        refuse!(
            &table.path,
            "the column {:?} comes twice; give each a name of its own",
            pair[0].1.name
        );
    }
    Ok(features)
}
