//! How much memory Linux would let this program touch. It grants a mapping of any size, and kills for using it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Where a version of control groups keeps its figures.
struct Hierarchy {
    mount: &'static str,
    limit_file: &'static str,
    /// The line of `memory.stat` for memory that cannot be reclaimed, unlike cached files.
    used_field: &'static str,
}

const V1: Hierarchy =
    Hierarchy { mount: "sys/fs/cgroup/memory", limit_file: "memory.limit_in_bytes", used_field: "total_rss" };
const V2: Hierarchy = Hierarchy { mount: "sys/fs/cgroup", limit_file: "memory.max", used_field: "anon" };

/// The least that the machine and this program's control groups have to spare, where the system tells.
pub fn bytes() -> Option<u64> {
    if cfg!(target_os = "linux") { bytes_under(Path::new("/")) } else { None }
}

fn bytes_under(root: &Path) -> Option<u64> {
    let machine = field(&read(&root.join("proc/meminfo"))?, "MemAvailable:")?.saturating_mul(1024);
    let groups = read(&root.join("proc/self/cgroup")).unwrap_or_default();
    let spare = groups.lines().filter_map(memory_group).flat_map(|(hierarchy, group)| {
        group.ancestors().filter_map(move |group| spare_in(&root.join(hierarchy.mount).join(group), hierarchy))
    });
    Some(spare.fold(machine, u64::min))
}

/// The group that a line of `/proc/self/cgroup` names, if it can limit memory.
fn memory_group(line: &str) -> Option<(&'static Hierarchy, &Path)> {
    let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
    match controllers {
        "" => Some((&V2, Path::new(group))),
        _ => controllers.split(',').any(|name| name == "memory").then_some((&V1, Path::new(group))),
    }
}

fn spare_in(group: &Path, hierarchy: &Hierarchy) -> Option<u64> {
    /// Version 1 writes "no limit" as a number above this.
    const UNLIMITED: u64 = 1 << 62;
    let limit = read(&group.join(hierarchy.limit_file))?.trim().parse().ok().filter(|&limit| limit < UNLIMITED)?;
    let used = read(&group.join("memory.stat")).and_then(|stat| field(&stat, hierarchy.used_field));
    Some(u64::saturating_sub(limit, used.unwrap_or(0)))
}

fn field(text: &str, name: &str) -> Option<u64> {
    text.split_ascii_whitespace().skip_while(|word| *word != name).nth(1)?.parse().ok()
}

/// These files claim to be empty, so `fs::read_to_string` would read them in many small pieces.
fn read(path: &Path) -> Option<String> {
    let mut text = String::with_capacity(4096);
    File::open(path).ok()?.read_to_string(&mut text).ok()?;
    Some(text)
}

#[cfg(test)]
mod tests {
    use std::fs;

    fn available(groups: &str, files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        let system = [("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n"), ("proc/self/cgroup", groups)];
        for (name, text) in system.iter().chain(files) {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        super::bytes_under(root.path())
    }

    #[test]
    fn the_machine_decides_when_no_group_has_a_limit() {
        assert_eq!(available("0::/job\n", &[("sys/fs/cgroup/job/memory.max", "max\n")]), Some(8_192_000));
    }

    #[test]
    fn a_parent_group_limits_its_children_and_cached_files_do_not_count() {
        let files = [
            ("sys/fs/cgroup/box/job/memory.max", "max\n"),
            ("sys/fs/cgroup/box/memory.max", "5000\n"),
            ("sys/fs/cgroup/box/memory.stat", "file 3000\nanon 1000\n"),
        ];
        assert_eq!(available("0::/box/job\n", &files), Some(4000));
    }

    #[test]
    fn a_container_sees_its_version_1_group_at_the_root() {
        let files = [("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n")];
        assert_eq!(available("5:cpu:/other\n4:memory:/docker/abc\n", &files), Some(7000));
    }
}
