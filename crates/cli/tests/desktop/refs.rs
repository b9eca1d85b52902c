use rustix::process::Signal;

use crate::harness::Toolkit::{Gtk3, Gtk4};
use crate::harness::{App, Desktop, eventually, on_the_form};

on_the_form!(twins_keep_their_refs_and_a_look_alike_gets_none: Gtk3 Gtk4 Qt6 Chromium Firefox);
fn twins_keep_their_refs_and_a_look_alike_gets_none(app: &App) {
    let form = app.snapshot();
    let twins = form.refs_where("name", "Twin");
    for target in [&twins[1], &twins[0], &form.ref_of("Replace twin")] {
        app.run(&["click", target]).data();
    }
    eventually("the twin to go", || (!app.run(&["get", &twins[0]]).is_ok()).then_some(()));
    let error = app.run(&["click", &twins[0]]).refused("STALE_REF");
    assert_eq!(error["recovery"]["strategy"], "refresh_snapshot_then_retry_original");
    app.run(&["click", &twins[1]]).data();
    assert_eq!(app.clicks(), ["twin 2", "twin 1", "Replace twin", "twin 2"]);
}

// Not in browsers, where the new name may arrive after the click has returned.
on_the_form!(a_ref_follows_its_own_relabelling: Gtk3 Gtk4 Qt6);
fn a_ref_follows_its_own_relabelling(app: &App) {
    let form = app.snapshot();
    assert_eq!(app.run(&["click", &form.ref_of("Play")]).data()["post_state"]["name"], "Pause");
    app.run(&["click", &form.ref_of("Play")]).data();
    assert_eq!(app.clicks(), ["Play", "Play"]);
}

on_the_form!(a_button_relabelled_by_other_means_is_stale: Gtk3 Gtk4 Qt6 Chromium Firefox);
fn a_button_relabelled_by_other_means_is_stale(app: &App) {
    let form = app.snapshot();
    app.run(&["click", &form.ref_of("Relabel"), "--wait-for", "button:Erase all"]).data();
    app.run(&["click", &form.ref_of("Archive")]).refused("STALE_REF");
    assert_eq!(app.clicks(), ["Relabel"]);
}

#[test]
fn a_recycled_row_is_stale() {
    let desktop = Desktop::start();
    let app = desktop.fixture(Gtk4, "table");
    let list = app.ask(&["snapshot", "-i"]);
    let removers = list.refs_where("name", "Remove");
    app.run(&["click", &removers[2]]).data();
    app.awaits("remove Row 2");
    app.run(&["click", &list.ref_of("Renumber"), "--wait-for", ":Row 1002"]).data();
    app.run(&["click", &removers[2]]).refused("STALE_REF");
    app.run(&["click", &list.ref_of("Row 3")]).refused("STALE_REF");
    assert_eq!(app.last("remove ").unwrap(), "Row 2");
}

#[test]
fn a_ref_does_not_outlive_its_process_or_leave_its_session() {
    let desktop = Desktop::start();
    let first = desktop.fixture(Gtk3, "form");
    let (count, private) =
        (first.snapshot().ref_of("Count"), first.ask(&["snapshot", "--session", "a"]).ref_of("Count"));
    desktop.run(&["click", &private]).refused("SNAPSHOT_NOT_FOUND");
    desktop.run(&["--session", "a", "get", &private]).data();
    first.signal(Signal::KILL);
    drop(first);
    let second = desktop.fixture(Gtk3, "form");
    let error = desktop.run(&["click", &count]).refused("STALE_REF");
    assert_eq!(error["details"]["process_state"], "exited");
    assert!(second.clicks().is_empty());
}
