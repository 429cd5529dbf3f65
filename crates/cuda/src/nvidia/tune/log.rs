//! What tuning prints when `GSMAX_LOG_TUNING` is 1.

use std::sync::LazyLock;

pub(super) static IS_LOGGING: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("GSMAX_LOG_TUNING").is_some_and(|value| value == "1"));

macro_rules! log {
    ($($message:tt)+) => {
        if *$crate::nvidia::tune::log::IS_LOGGING {
            eprintln!("tuning: {}", format_args!($($message)+));
        }
    };
}
pub(super) use log;
