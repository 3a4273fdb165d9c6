//! How long the kubelet and the Job controller wait between tries.

pub const LONGEST_OF_CONTAINER_SECONDS: i64 = 300;
pub const LONGEST_OF_JOB_SECONDS: i64 = 600;

pub fn of_container_seconds(restarts: i64) -> i64 {
    (10 << restarts.clamp(0, 5)).min(LONGEST_OF_CONTAINER_SECONDS)
}
