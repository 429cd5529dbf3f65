//! Dates and times, as days since 1970.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};

const SECONDS_IN_A_DAY: f64 = 86_400.0;

/// What a date starts with. A column must keep to one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum First {
    Year,
    Day,
    Month,
}

impl First {
    pub const ALL: [Self; 3] = [Self::Year, Self::Day, Self::Month];

    pub fn read(self, cell: &str) -> Option<f64> {
        if !cell.contains(|it: char| it.is_ascii_digit()) || !(6..40).contains(&cell.len()) {
            return None;
        } else if let (Self::Year, Ok(moment)) = (self, cell.parse::<Timestamp>()) {
            return Some(moment.as_duration().as_secs_f64() / SECONDS_IN_A_DAY);
        }
        let (date, time) = match cell.find(':') {
            Some(colon) => cell.split_at(cell[..colon].rfind([' ', 'T'])?),
            None => (cell, " 00:00"),
        };
        let date = date.replace(['/', '.', ',', ' '], "-").replace("--", "-");
        let formats: &[_] = match self {
            Self::Year => &["%Y-%m-%d"],
            Self::Day => &["%d-%m-%y", "%d-%m-%Y", "%d-%b-%y", "%d-%b-%Y", "%d-%B-%Y"],
            Self::Month => &["%m-%d-%y", "%m-%d-%Y", "%b-%d-%Y", "%B-%d-%Y"],
        };
        let mut dates = formats.iter().filter_map(|format| Date::strptime(format, &date).ok());
        let date = dates.find(|date| date.year() >= 1000)?;
        let mut times = ["%H:%M", "%H:%M:%S%.f", "%I:%M %p", "%I:%M:%S %p"].into_iter();
        let time = times.find_map(|format| Time::strptime(format, &time[1..]).ok())?;
        let since =
            date.to_datetime(time).duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0));
        Some(since.as_secs_f64() / SECONDS_IN_A_DAY)
    }
}

pub(crate) fn is_date(cell: &str) -> bool {
    First::ALL.iter().any(|first| first.read(cell).is_some())
}

/// The date of a day since 1970, as in `2024-01-31`.
pub fn written_date(days: f64) -> String {
    let moment = Timestamp::from_second((days * SECONDS_IN_A_DAY) as i64);
    moment.map_or(days.to_string(), |it| it.strftime("%F").to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_the_same_day() {
        for cell in [
            "2024-01-31",
            "2024/1/31 0:00",
            "2024-01-31T00:00:00.000",
            "2024-01-31 01:00:00+01:00",
            "31.01.2024",
            "1/31/24 12:00 AM",
            "31 Jan 2024",
            "January 31, 2024",
        ] {
            let days: Vec<_> = First::ALL.iter().filter_map(|it| it.read(cell)).collect();
            assert_eq!(days, [19_753.0], "{cell}");
        }
        assert_eq!(written_date(19_753.5), "2024-01-31");
        assert!(!is_date("T-00001") && !is_date("10.0.0.1"));
    }
}
