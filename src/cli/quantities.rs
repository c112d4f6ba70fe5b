//! Sizes and times, as flags take them.

use std::time::Duration;

pub(super) fn size(text: &str) -> Result<usize, &'static str> {
    let bytes =
        text.parse::<bytesize::ByteSize>().ok().and_then(|size| usize::try_from(size.0).ok());
    bytes.filter(|&bytes| bytes <= isize::MAX as usize).ok_or("write a size such as 512MiB or 2GiB")
}

pub(super) fn work_size(text: &str) -> Result<usize, &'static str> {
    Some(size(text)?).filter(|&bytes| bytes >= 1 << 20).ok_or("the least is 1MiB")
}

pub(super) fn time(text: &str) -> Result<Duration, &'static str> {
    let time =
        humantime::parse_duration(text).map_err(|_| "write a time such as 500ms, 30s or 5m")?;
    // Timers add these to the clock, which must not overflow.
    Some(time).filter(|time| time.as_secs() <= u32::MAX.into()).ok_or("that is over a century")
}

pub(super) fn positive_time(text: &str) -> Result<Duration, &'static str> {
    Some(time(text)?).filter(|time| !time.is_zero()).ok_or("it must be more than zero")
}

pub(super) fn time_text(time: Duration) -> String {
    humantime::format_duration(time).to_string()
}
