use std::process::Stdio;

use crate::harness::Toolkit::Gtk3;
use crate::harness::{Answer, App, Desktop, eventually, on_the_form};

on_the_form!(waits_end_when_the_app_changes: Gtk3 Gtk4 Qt6 Chromium Firefox);
fn waits_end_when_the_app_changes(app: &App) {
    let form = app.snapshot();
    let locked = form.ref_of("Locked");
    let error = app.run(&["wait", "--element", &locked, "--predicate", "enabled", "--timeout", "0"]).refused("TIMEOUT");
    assert_eq!(
        (&error["details"]["kind"], &error["details"]["last_observed"]["enabled"]),
        (&"wait_timeout".into(), &false.into())
    );

    let never = app
        .run(&["click", &form.ref_of("Deep"), "-w", ":Finished", "--wait-timeout", "0"])
        .failed("TIMEOUT", "delivered_unverified");
    assert_eq!(never["details"]["after_action"]["action"], "click");

    let finished = app.run(&["click", &form.ref_of("Later"), "--wait-for", ":finished"]);
    assert_eq!(finished.data()["after_action"]["action"], "click");
    app.run(&["wait", "--element", &locked, "--predicate", "actionable"]).data();
    app.ask(&["wait", "--text", "Finished", "--count", "1"]).data();
    app.run(&["click", &finished.ref_of("Locked"), "--timeout-ms", "0"]).data();
    assert_eq!(app.clicks(), ["Deep", "Later", "Locked"]);
}

#[test]
fn a_wait_registers_for_events_and_is_woken_by_one() {
    let desktop = Desktop::start();
    let app = desktop.fixture(Gtk3, "form");
    let vendor = app.snapshot().ref_of("Vendor");
    let log = desktop.home().join("wait.log");
    let mut wait = desktop.tool(&["wait", "--element", &vendor, "--predicate", "value", "--value", "ACME", "-v"]);
    let wait = wait.stdout(Stdio::piped()).stderr(std::fs::File::create(&log).unwrap()).spawn().unwrap();
    let said = |words: &str| std::fs::read_to_string(&log).unwrap().contains(words).then_some(());
    eventually("the wait to go quiet", || said("woken=false"));
    app.run(&["set-value", &vendor, "other"]).verified();
    eventually("an event", || said("woken=true"));
    app.run(&["set-value", &vendor, "ACME"]).verified();
    assert_eq!(Answer::of(&wait.wait_with_output().unwrap()).data()["observed"]["matched"], true);
    assert_eq!(app.last("Vendor ").unwrap(), "ACME");
}

#[test]
fn an_app_is_awaited_as_it_comes_and_goes() {
    let desktop = Desktop::start();
    let start_waiting = |event: &str| {
        let log = desktop.home().join(event);
        let mut wait = desktop.tool(&["wait", "--event", event, "--app", "gtk3", "-v"]);
        let wait = wait.stdout(Stdio::piped()).stderr(std::fs::File::create(&log).unwrap()).spawn().unwrap();
        eventually("the baseline", || std::fs::read_to_string(&log).unwrap().contains("woken").then_some(()));
        move || Answer::of(&wait.wait_with_output().unwrap()).data()["event"].take()
    };
    assert_eq!(desktop.run(&["wait", "--event", "app-terminated", "--app", "gtk3"]).data()["target_unresolved"], true);
    desktop.run(&["wait", "--event", "focus-changed", "--app", "gtk3"]).refused("APP_NOT_FOUND");
    let (launched, opened) = (start_waiting("app-launched"), start_waiting("window-opened"));
    let app = desktop.fixture(Gtk3, "form");
    assert_eq!((&launched()["kind"], &opened()["title"]), (&"app_launched".into(), &"gtk3 window".into()));
    let (appeared, focused) = (start_waiting("surface-appeared"), start_waiting("focus-changed"));
    app.run(&["click", &app.snapshot().ref_of("Open dialog")]).data();
    assert_eq!((&appeared()["surface"], &focused()["title"]), (&"sheet".into(), &"Question".into()));
    let (closed, terminated) = (start_waiting("window-closed"), start_waiting("app-terminated"));
    drop(app);
    assert_eq!((&closed()["kind"], &terminated()["app"]), (&"window_closed".into(), &"gtk3".into()));
}
