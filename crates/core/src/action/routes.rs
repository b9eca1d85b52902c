//! How each action can be carried out on a given element.

use unicode_segmentation::UnicodeSegmentation;

use super::Action;
use super::expectation::Expectation;
use super::reformat::parse_number;
use crate::model::{Abilities, Element, Node, Role, States};
use crate::platform::Primitive;
use crate::query::folded;
use crate::{Code, Error, Evidence, Result};

const MOST_OPTIONS_NAMED: usize = 30;

/// One way to carry out an action: what to send to which element, and what should follow.
#[derive(Debug)]
pub struct Route {
    pub subject: Element,
    pub primitives: Vec<Primitive>,
    pub expectation: Expectation,
}

impl Route {
    pub fn new(subject: &Element, primitive: Primitive, expectation: Expectation) -> Self {
        Self { subject: subject.clone(), primitives: vec![primitive], expectation }
    }
}

/// Whether `target` is already as `action` would leave it.
pub fn already_holds(action: &Action, target: &Node) -> bool {
    let element = &target.element;
    match action {
        Action::SetChecked(on) => element.checked() == Evidence::Known(*on) && !element.is(States::INDETERMINATE),
        Action::SetExpanded(open) => element.expanded() == Evidence::Known(*open),
        Action::SetValue(value) => {
            action.is_offered_by(element) && !element.value_truncated && element.value_text() == Some(value)
        }
        Action::Clear => element.role == Role::TextField && element.value_text() == Some(""),
        Action::Type(text) | Action::TypePaced(text, _) => text.is_empty() && action.is_offered_by(element),
        Action::Select(wanted) => option_named(target, wanted).is_ok_and(|option| match element.role {
            Role::ComboBox => element.value_text() == Some(&option.name),
            _ => option.is(States::SELECTED),
        }),
        Action::ScrollTo => element.visible() == Evidence::Known(true),
        Action::Click => {
            element.is(States::SELECTED) && element.can(Abilities::CHOOSE) && !element.can(Abilities::ACTIVATE)
        }
        Action::RightClick | Action::Toggle | Action::Scroll(..) => false,
    }
}

/// The routes for an action that `target` offers, best first. Scrolling plans its own.
pub fn for_element(action: &Action, target: &Node) -> Result<Vec<Route>> {
    let element = &target.element;
    let only = |primitive, expectation| Ok(vec![Route::new(element, primitive, expectation)]);
    let insertion = |text: &str| Expectation::Inserted { before: element.value.clone(), text: text.to_owned() };
    match action {
        Action::Click => {
            let activate = element.can(Abilities::ACTIVATE).then_some((Primitive::Activate, Expectation::Nothing));
            let choose = element.can(Abilities::CHOOSE).then_some((Primitive::Choose, Expectation::Selected));
            Ok(activate.into_iter().chain(choose).map(|(send, expect)| Route::new(element, send, expect)).collect())
        }
        Action::RightClick => only(Primitive::ContextMenu, Expectation::Nothing),
        Action::Type(text) => only(Primitive::InsertText(text.clone()), insertion(text)),
        Action::TypePaced(text, _) => {
            let primitives = text.graphemes(true).map(|key| Primitive::InsertText(key.to_owned())).collect();
            Ok(vec![Route { subject: element.clone(), primitives, expectation: insertion(text) }])
        }
        Action::SetValue(value) if element.can(Abilities::SET_NUMBER) => {
            let number = number_for(element, value)?;
            only(
                Primitive::SetNumber(number),
                Expectation::Number { number, as_typed: value.clone(), shown_before: element.value.clone() },
            )
        }
        Action::SetValue(value) => only(Primitive::SetText(value.clone()), Expectation::Text(value.clone())),
        Action::Clear => only(Primitive::SetText(String::new()), Expectation::Text(String::new())),
        Action::Select(wanted) => {
            let option = option_named(target, wanted)?;
            if option.is(States::DISABLED) || !option.can(Abilities::CHOOSE) {
                return Err(Error::new(Code::ActionFailed, format!("The {} cannot be chosen now", option.label())));
            }
            let expectation = match element.role {
                Role::ComboBox => {
                    Expectation::Shows { combo_box: element.address.clone(), option: option.name.clone() }
                }
                _ => Expectation::Selected,
            };
            Ok(vec![Route::new(option, Primitive::Choose, expectation)])
        }
        Action::Toggle => {
            only(Primitive::Activate, Expectation::Toggled { from: element.states.known().unwrap_or_default() })
        }
        Action::SetChecked(on) => only(Primitive::Activate, Expectation::Checked(*on)),
        Action::SetExpanded(open) => only(Primitive::Disclose { open: *open }, Expectation::Expanded(*open)),
        Action::Scroll(..) | Action::ScrollTo => Ok(Vec::new()),
    }
}

fn number_for(element: &Element, value: &str) -> Result<f64> {
    let number = parse_number(value).ok_or_else(|| {
        let code = if element.role == Role::Cell { Code::ActionNotSupported } else { Code::InvalidArgs };
        Error::new(code, format!("The {} takes only a number by its semantic route", element.label()))
            .suggest("Write it plainly, with a point for decimals: 1200.5")
    })?;
    match element.number.known().and_then(|own| own.range) {
        Some((least, most)) if !(least..=most).contains(&number) => {
            Err(Error::invalid(format!("The {} takes values from {least} to {most}", element.label()))
                .detail("min", least)
                .detail("max", most))
        }
        _ => Ok(number),
    }
}

/// The one option with that text: as written if there is one, else ignoring case and spacing.
fn option_named<'a>(container: &'a Node, wanted: &str) -> Result<&'a Element> {
    let is_option = |node: &&Node| node.element.can(Abilities::CHOOSE) || node.element.role == Role::Option;
    // The options of a list on one of the pages are not options of the tabs.
    let options: Vec<&Node> = match container.element.role {
        Role::TabList => container.children.iter().filter(is_option).collect(),
        _ => container.descend().skip(1).filter(is_option).collect(),
    };
    let loose = folded(wanted);
    let has_label = |node: &Node| {
        node.descend().any(|part| part.element.role == Role::StaticText && folded(&part.element.name) == loose)
    };
    let tests: [&dyn Fn(&Node) -> bool; 3] =
        [&|node| node.element.name == wanted, &|node| folded(&node.element.name) == loose, &|node| {
            node.element.role != Role::Tab && has_label(node)
        }];
    for test in tests {
        match options.iter().filter(|node| test(node)).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Ok(&only.element),
            ref several => {
                return Err(Error::new(Code::AmbiguousTarget, format!("{} options read {wanted:?}", several.len()))
                    .suggest("Take a snapshot and click the one you mean."));
            }
        }
    }
    let names: Vec<_> = options.iter().take(MOST_OPTIONS_NAMED).map(|node| &node.element.name).collect();
    Err(Error::new(Code::ElementNotFound, format!("The {} has no option {wanted:?}", container.element.label()))
        .suggest("Pass the whole text of one of details.options.")
        .detail("options", names)
        .detail("option_count", options.len()))
}
