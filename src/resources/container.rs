//! The memory that this process may have before the kernel kills it.

use std::sync::LazyLock;

/// The lowest limit of its cgroup and of those above it, as at the first call.
pub(crate) fn container_limit() -> Option<usize> {
    static LIMIT: LazyLock<Option<usize>> = LazyLock::new(lowest_limit);
    *LIMIT
}

#[cfg(target_os = "linux")]
fn lowest_limit() -> Option<usize> {
    use std::path::Path;

    let process = procfs::process::Process::myself().ok()?;
    let groups = process.cgroups().ok()?.0;
    // Version 1 lists its controllers, and version 2 has one hierarchy for them all.
    let version_1 = groups.iter().find(|group| group.controllers.contains(&"memory".into()));
    let (group, fs_type, file) = match version_1 {
        Some(group) => (group, "cgroup", "memory.limit_in_bytes"),
        None => (groups.iter().find(|group| group.hierarchy == 0)?, "cgroup2", "memory.max"),
    };
    let mounts = process.mountinfo().ok()?.into_iter().filter(|mount| mount.fs_type == fs_type);
    let limits = mounts.filter_map(|mount| {
        let folders = Path::new(&group.pathname).strip_prefix(&mount.root).ok()?.ancestors();
        let files = folders.map(|folder| mount.mount_point.join(folder).join(file));
        files.filter_map(|path| std::fs::read_to_string(path).ok()?.trim().parse().ok()).min()
    });
    // For no limit, version 2 writes `max`, and version 1 nearly 2^63.
    limits.min().filter(|&limit: &usize| (limit as u64) < 1 << 62)
}

#[cfg(not(target_os = "linux"))]
fn lowest_limit() -> Option<usize> {
    None
}
