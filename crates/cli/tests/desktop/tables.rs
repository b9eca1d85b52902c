use crate::harness::Toolkit::{Chromium, Gtk3, Gtk4, Qt6};
use crate::harness::{Answer, Desktop, eventually};

fn cell_count(look: &Answer, prefix: &str) -> usize {
    look.nodes()
        .iter()
        .filter(|node| node["role"] == "cell" && node["name"].as_str().is_some_and(|name| name.starts_with(prefix)))
        .count()
}

#[test]
fn gtk3_lists_a_small_table_whole_and_a_huge_one_by_its_visible_cells() {
    let desktop = Desktop::start();
    let app = desktop.fixture(Gtk3, "table");
    let look = app.snapshot();
    assert_eq!(cell_count(&look, "Row "), 200);
    let ledger = look.control("Ledger");
    assert_eq!(
        (&ledger["row_count"], &ledger["column_count"], &ledger["visible_cells_only"]),
        (&20_000.into(), &2.into(), &true.into())
    );
    assert!((5..15).contains(&cell_count(&look, "Entry ")));
    assert!(look.has_state("Row 150", "offscreen") && !look.has_state("Row 1", "offscreen"));

    app.run(&["click", &look.ref_of("Row 150")]).verified();
    app.awaits("Rows Row 150");
    assert!(app.last("Rows offset ").unwrap().parse::<u32>().unwrap() > 2000);
    app.run(&["select", &look.ref_of("Rows"), "Row 7"]).verified();
    app.awaits("Rows Row 7");

    app.run(&["scroll", &look.ref_of("Ledger"), "--amount", "500"]).verified();
    eventually("other rows", || {
        (!app.run(&["snapshot", "--root", &look.ref_of("Ledger")]).printed.contains("Entry 0")).then_some(())
    });
    app.run(&["expand", &look.ref_of("Branch")]).verified();
    app.awaits("Tree expanded");
    app.run(&["click", &app.snapshot().ref_of("Leaf")]).verified();
    app.awaits("Tree Leaf");
    app.run(&["collapse", &look.ref_of("Branch")]).verified();
    app.awaits("Tree collapsed");
}

#[test]
fn a_gtk4_list_of_200_rows_scrolls_and_selects() {
    let desktop = Desktop::start();
    let app = desktop.fixture(Gtk4, "table");
    let look = app.snapshot();
    app.run(&["scroll", &look.refs_where("role", "listbox")[0]]).verified();
    assert!(app.last("Rows offset ").unwrap().parse::<u32>().unwrap() > 0);
    app.run(&["click", &look.ref_of("Row 120")]).verified();
    app.awaits("Rows Row 120");
    app.run(&["click", &look.refs_where("name", "Remove")[180]]).data();
    app.awaits("remove Row 180");
}

#[test]
fn qt_lists_a_small_table_whole_and_a_huge_one_by_its_visible_cells() {
    let desktop = Desktop::start();
    let app = desktop.fixture(Qt6, "table");
    let look = app.snapshot();
    assert_eq!((cell_count(&look, "Row "), cell_count(&look, "Cell ")), (200, 800));
    app.run(&["click", &look.ref_of("Cell 150.2")]).verified();
    app.awaits("Rows Cell 150.2");
    let error = app.run(&["scroll-to", &look.ref_of("Cell 150.2")]).refused("ACTION_FAILED");
    assert_eq!(error["details"]["kind"], "scroll_into_view_unsupported");
    drop(app);

    let app = desktop.fixture(Qt6, "huge");
    let look = app.snapshot();
    assert_eq!(look.control("Rows")["row_count"], 5000);
    assert!((10..25).contains(&cell_count(&look, "Row ")));
    app.run(&["click", &look.ref_of("Cell 3.4")]).verified();
    app.awaits("Rows Cell 3.4");
}

#[test]
fn a_long_page_is_read_whole_or_says_that_it_was_not() {
    let desktop = Desktop::start();
    let app = desktop.fixture(Chromium, "rows-1000");
    let look = app.snapshot();
    assert_eq!(cell_count(&look, "INV-"), 1000);
    let nodes = look.nodes();
    let post = nodes.iter().filter(|node| node["role"] == "button" && node["name"] == "Post").nth(876).unwrap();
    app.run(&["click", post["ref_id"].as_str().unwrap()]).data();
    app.awaits("post 876");

    let hurried = app.ask(&["snapshot", "--timeout-ms", "1"]);
    let data = hurried.data();
    assert_eq!((&data["complete"], &data["truncated"]), (&false.into(), &true.into()));
    assert!(data["nodes_observed"].as_u64() > Some(0) && hurried.printed.contains("subtree_truncated"));
}

#[test]
fn a_page_table_of_more_than_10000_cells_shows_the_visible_ones() {
    let desktop = Desktop::start();
    let app = desktop.fixture(Chromium, "rows-3400");
    let look = eventually("the whole page", || {
        Some(app.snapshot()).filter(|look| look.printed.contains("\"row_count\":3401"))
    });
    assert!((10..60).contains(&cell_count(&look, "INV-")), "{}", look.printed);
    let post =
        look.nodes().into_iter().filter(|node| node["role"] == "button" && node["name"] == "Post").nth(4).unwrap();
    app.run(&["click", post["ref_id"].as_str().unwrap()]).data();
    app.awaits("post 4");

    let far = app.ask(&["find", "--role", "cell", "--name", "INV-3000", "--first", "--timeout-ms", "40000"]).data();
    app.run(&["scroll-to", far["match"]["ref_id"].as_str().unwrap()]).verified();
    let look = app.snapshot();
    assert!(look.printed.contains("INV-3000") && (10..60).contains(&cell_count(&look, "INV-")));
}
