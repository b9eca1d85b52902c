use std::path::Path;

use crate::harness::Toolkit::{Chromium, Firefox, Gtk3, Gtk4, Qt6};
use crate::harness::{App, Desktop, SECRET, eventually, on_the_form};

on_the_form!(a_snapshot_names_fields_by_their_labels: Gtk3 Gtk4 Qt6 Chromium Firefox);
fn a_snapshot_names_fields_by_their_labels(app: &App) {
    let form = app.ask(&["snapshot", "-i"]);
    for (name, role) in [
        ("Vendor", "textfield"),
        ("Quantity", "incrementor"),
        ("Volume", "slider"),
        ("Currency", "combobox"),
        ("Deep", "button"),
    ] {
        assert_eq!(form.control(name)["role"], role);
    }
    assert_eq!(form.control("Notes")["value"], "first line\nsecond line\nthird line");
    assert!(form.has_state("Reference", "readonly") && !form.has_state("Reference", "disabled"));
    assert!(app.is(Gtk4) || form.control("Currency")["value"] == "EUR");
    assert!(!form.printed.contains("Gtk"), "{}", form.printed);
    app.run(&["click", &form.ref_of("Deep")]).data();
    app.awaits("clicked Deep");
}

fn holds_secret(path: &Path) -> bool {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| holds_secret(&entry.path())),
        Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(SECRET),
    }
}

on_the_form!(a_password_is_never_printed_or_stored: Gtk3 Gtk4 Qt6 Chromium Firefox);
fn a_password_is_never_printed_or_stored(app: &App) {
    let form = app.snapshot();
    let mut answers = vec![app.ask(&["snapshot", "-v"]), app.ask(&["find", "--role", "textfield"])];
    assert_eq!(app.ask(&["find", "--text", SECRET, "--count"]).data()["count"], 0);
    for &name in if app.is(Gtk4) { &["Password", "Phrase"][..] } else { &["Password"] } {
        assert!(form.has_state(name, "secure"));
        let (field, longer) = (form.ref_of(name), format!("{SECRET}-2"));
        answers.push(app.run(&["get", &field, "--property", "value"]));
        answers.push(app.run(&[
            "wait",
            "--element",
            &field,
            "--predicate",
            "value",
            "--value",
            SECRET,
            "--timeout",
            "0",
        ]));
        answers.push(app.run(&["set-value", &field, "x", SECRET]));
        answers.push(app.run(&["clear", &field]));
        answers.push(app.run(&["type", &field, SECRET, "-v"]));
        answers.push(app.desktop.run_with_input(&["set-value", &field, "--stdin"], &longer));
        if !app.is(Chromium) && !app.is(Firefox) {
            assert_eq!(
                answers.last().unwrap().delivered("delivered_unverified")["details"]["verification_reason"],
                "secure_field"
            );
            assert_eq!(app.last(&format!("{name} ")).unwrap(), longer);
        }
    }
    for answer in answers {
        assert!(!answer.printed.contains(SECRET), "{}", answer.printed);
    }
    assert!(!holds_secret(&app.desktop.home().join(".agent-desktop")));
}

on_the_form!(bounds_are_where_a_pointer_hits: Gtk3 Gtk4 Qt6 Chromium Firefox);
fn bounds_are_where_a_pointer_hits(app: &App) {
    let window = app.desktop.xdotool(&["getactivewindow"]);
    app.desktop.xdotool(&["windowmove", &window, "300", "150"]);
    let count = app.snapshot().ref_of("Count");
    let bounds = eventually("the move", || {
        let place = app.ask(&["list-windows"]).data()[0]["bounds"]["x"].as_f64()?;
        let bounds = app.run(&["get", &count, "--property", "bounds"]).data()["value"].take();
        ((290.0..340.0).contains(&place) && (place..place + 80.0).contains(&bounds["x"].as_f64()?)).then_some(bounds)
    });
    let centre = |start: &str, length: &str| {
        ((bounds[start].as_f64().unwrap() + bounds[length].as_f64().unwrap() / 2.0) as i32).to_string()
    };
    app.desktop.xdotool(&["mousemove", &centre("x", "width"), &centre("y", "height"), "click", "1"]);
    app.awaits("clicked Count");
}

#[test]
fn a_skeleton_is_drilled_down_to_a_button() {
    let desktop = Desktop::start();
    let app = desktop.fixture(Gtk3, "form");
    let skeleton = app.ask(&["snapshot", "--skeleton", "--max-depth", "1"]);
    assert!(!skeleton.printed.contains("General button"));
    let tabs = &skeleton.refs_where("role", "tablist")[0];
    let (first, second) = (app.run(&["snapshot", "--root", tabs]), app.run(&["snapshot", "--root", tabs]));
    assert_eq!(second.data()["snapshot_id"], skeleton.data()["snapshot_id"]);
    app.run(&["click", &first.ref_of("General button")]).refused("STALE_REF");
    app.run(&["click", &second.ref_of("General button")]).data();
    app.run(&["click", &skeleton.ref_of("Deep")]).data();
    assert_eq!(app.clicks(), ["General button", "Deep"]);
}

#[test]
fn apps_and_windows_are_listed_and_the_focused_one_is_the_default() {
    let desktop = Desktop::start();
    let (_first, _second) = (desktop.fixture(Qt6, "form"), desktop.fixture(Gtk4, "form"));
    let apps = desktop.run(&["list-apps"]).data();
    assert_eq!(apps["apps"].as_array().unwrap().iter().map(|app| &app["name"]).collect::<Vec<_>>(), ["qt6", "gtk4"]);
    assert_eq!(desktop.run(&["snapshot"]).data()["app"], "gtk4");
    let window = desktop.run(&["list-windows", "--app", "QT6"]).data()[0].take();
    assert_eq!((&window["title"], &window["is_focused"]), (&"qt6 window".into(), &false.into()));
    assert_eq!(desktop.run(&["snapshot", "--window-id", window["id"].as_str().unwrap()]).data()["app"], "qt6");
    desktop.run(&["snapshot", "--app", "qt6 window"]).refused("APP_NOT_FOUND");
    desktop.run(&["snapshot", "--window-id", "w-1-0"]).refused("WINDOW_NOT_FOUND");

    let _twin = desktop.script("gtk3", "QT6", "form");
    let _in_front = desktop.fixture(Gtk3, "form");
    let error = desktop.run(&["snapshot", "--app", "qt6"]).refused("AMBIGUOUS_TARGET");
    assert_eq!(error["details"]["candidates"].as_array().unwrap().len(), 2);
}

#[test]
fn qt_survives_reading_and_writing() {
    let desktop = Desktop::start();
    let mut app = desktop.fixture(Qt6, "form");
    app.run(&["set-value", &app.ask(&["snapshot", "--include-bounds"]).ref_of("Vendor"), "ACME"]).verified();
    assert_eq!(app.snapshot().control("Vendor")["value"], app.last("Vendor ").unwrap());
    assert!(app.is_alive());
}

#[test]
fn a_list_that_is_rebuilt_all_the_time_fails_no_snapshot() {
    let desktop = Desktop::start();
    for toolkit in [Gtk3, Gtk4, Qt6] {
        let mut app = desktop.fixture(toolkit, "churn");
        let steady: Vec<_> = (0..100).map(|_| app.snapshot().ref_of("Steady")).collect();
        app.run(&["click", &steady[99]]).data();
        app.awaits("clicked Steady");
        assert!(app.is_alive());
    }
}
