//! End-to-end tests: the real binary against real toolkits, each test on a private desktop of its own.
//! The judge is always the app: its log, or the file that it saved.
#![cfg(target_os = "linux")]

mod acting;
mod browsers;
mod dialogs;
mod environment;
mod faults;
mod harness;
mod packaged_apps;
mod reading;
mod refs;
mod tables;
mod waiting;
