//! Resolve, check, dispatch, observe: in that order, for every action.

use std::time::Duration;

use super::aftermath::Before;
use super::checks::{self, Report};
use super::expectation::{Expectation, Verdict};
use super::result::{ActionResult, Outcome, Pacing, PostState, Step};
use super::routes::{self, Route};
use super::sender::Sender;
use super::{Action, reveal, scrolling};
use crate::context::Budget;
use crate::model::{Element, Reading, Role, States};
use crate::platform::{Gap, Lease};
use crate::refs::{Purpose, Target};
use crate::waiting::{Attempt, retry};
use crate::{Code, Context, Deadline, Delivery, Error, Result, tree};

/// How long an effect may take to show before its absence is a contradiction.
const READ_BACK_MS: u64 = 1000;
/// What is left for the read-back when the action was sent just before the deadline.
const GRACE_MS: u64 = 200;

const SPRING_BACK_MS: u64 = 160;

/// A target that passed its checks, held against other callers.
struct Ready<'a> {
    _lease: Box<dyn Lease + 'a>,
    reading: Reading,
    before: Before,
}

enum Prepared<'a> {
    Ready(Ready<'a>),
    AlreadyHolds(Element),
}

struct Run<'a> {
    context: &'a Context<'a>,
    target: &'a Target,
    action: &'a Action,
    budget: Budget,
    /// Whether the output may show the element's value.
    with_value: bool,
}

pub fn perform(
    context: &Context<'_>,
    target: &Target,
    action: &Action,
    timeout_ms: u64,
    with_value: bool,
) -> Result<ActionResult> {
    let run = Run { context, target, action, budget: context.budget(timeout_ms), with_value };
    let ready = match run.prepare().map_err(|error| target.explain(error))? {
        Prepared::Ready(ready) => ready,
        Prepared::AlreadyHolds(element) => return Ok(run.skipped(&element)),
    };
    let mut sender = Sender::new(context.platform, &target.app);
    // Whatever goes wrong from here on is reported with what has been sent so far.
    run.carry_out(ready, &mut sender).map_err(|error| match sender.delivery {
        Delivery::Uncertain if error.process_exited() => {
            Error::new(Code::AppUnresponsive, format!("{} exited while the action was under way", target.app.name))
                .detail("process_state", "exited")
                .delivered(Delivery::Uncertain)
        }
        delivery => target.explain(error).delivered(delivery),
    })
}

impl<'a> Run<'a> {
    fn prepare(&self) -> Result<Prepared<'a>> {
        let (platform, app) = (self.context.platform, &self.target.app);
        let outcome = retry(platform, Some(app), self.budget, |deadline| {
            let lease = platform.lease(app, deadline)?;
            let mut reading = self.resolve_at_rest(deadline)?;
            if routes::already_holds(self.action, &reading.root) {
                return Ok(Attempt::Done(Prepared::AlreadyHolds(reading.root.element)));
            }
            let report = Report::of(self.action, &reading.root.element);
            report.refuse_if_hopeless(self.action, &reading.root.element)?;
            if !report.actionable {
                return Ok(Attempt::NotYet(report));
            }
            let before = Before::note(platform, app, deadline)?;
            checks::refuse_if_blocked(&reading, &before.windows)?;
            if reading.root.element.is(States::OFFSCREEN) && !self.action.scrolls() {
                // Scrolling is no part of the action, so it leaves the disposition alone.
                let reachable = reveal::before_action(self.context, self.target, deadline)?;
                reading = self.resolve(deadline)?;
                let report = Report::of(self.action, &reading.root.element);
                if !reachable || !report.actionable {
                    return Ok(Attempt::NotYet(if reachable { report } else { report.out_of_view() }));
                }
            }
            Ok(Attempt::Done(Prepared::Ready(Ready { _lease: lease, reading, before })))
        })?;
        outcome.map_err(|report| report.timeout(self.budget.timeout_ms))
    }

    fn resolve(&self, deadline: Deadline) -> Result<Reading> {
        let purpose = if self.action.scrolls() { Purpose::Read } else { Purpose::Act };
        self.target.resolve(self.context, &self.action.read_plan(), purpose, deadline)
    }

    /// Some apps (galculator) make their keys of toggle buttons that spring back on a timer, and lose a
    /// click that comes before then.
    fn resolve_at_rest(&self, deadline: Deadline) -> Result<Reading> {
        let patience = deadline.share(0.5).within_ms(SPRING_BACK_MS);
        loop {
            let reading = self.resolve(deadline)?;
            let element = &reading.root.element;
            if *self.action != Action::Click
                || element.role != Role::Button
                || !element.is(States::CHECKED)
                || self.target.latches()
            {
                return Ok(reading);
            }
            if patience.passed() {
                self.target.note_latching(self.context);
                return Ok(reading);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn skipped(&self, element: &Element) -> ActionResult {
        let step = Step { label: "already_in_state", outcome: Outcome::Skipped, mechanism: None, verified: Some(true) };
        let mut result = ActionResult::new(self.action.name(), Delivery::NotDelivered, vec![step]);
        result.post_state = Some(PostState::of(element, self.with_value));
        result
    }

    fn carry_out(&self, ready: Ready<'_>, sender: &mut Sender<'_>) -> Result<ActionResult> {
        let (platform, app) = (self.context.platform, &self.target.app);
        let routes = match self.action {
            Action::ScrollTo => {
                let shown = reveal::bring_into_view(self.context, self.target, sender, self.budget.calls)?;
                return self.conclude(sender, &Expectation::Nothing, Verdict::Matches, Some(&shown));
            }
            Action::Scroll(direction, steps) => {
                match scrolling::route(platform, app, &ready.reading, *direction, *steps, self.budget.calls)? {
                    Some(route) => vec![route],
                    None => return Ok(self.skipped(&ready.reading.root.element)),
                }
            }
            action => routes::for_element(action, &ready.reading.root)?,
        };
        let (route, deadline) = self.dispatch(&routes, sender)?;
        let settled = platform.settle(app, deadline.within_ms(READ_BACK_MS).at_least_ms(GRACE_MS));
        let (verdict, seen) = self.read_back(route, settled, deadline);
        let after = ready.before.compare(platform, app, &ready.reading, settled, deadline.at_least_ms(GRACE_MS));

        let mut result =
            self.conclude(sender, &route.expectation, verdict, seen.as_ref().map(|seen| &seen.root.element))?;
        if let Some(seen) = seen.filter(|seen| self.target.follow(self.context, seen)) {
            let post_state =
                result.post_state.get_or_insert_with(|| PostState::of(&seen.root.element, self.with_value));
            post_state.name = Some(seen.root.element.name);
        }
        if let Action::TypePaced(_, interval) = self.action {
            result.pacing = Some(Pacing { keystrokes: route.primitives.len(), interval_ms: interval.as_millis() });
        }
        after.report(&mut result, self.action.reports_surfaces());
        Ok(result)
    }

    /// Takes the first route that the app does not decline. Also returns the deadline for what follows.
    fn dispatch<'r>(&self, routes: &'r [Route], sender: &mut Sender<'_>) -> Result<(&'r Route, Deadline)> {
        let mut deadline = self.budget.calls;
        let mut refusal = Error::new(Code::ActionNotSupported, "The element offers no route for this action");
        for route in routes {
            let Some((first, rest)) = route.primitives.split_first() else { continue };
            if !sender.send(&route.subject, first, deadline)? {
                refusal = sender.declined(&route.subject);
                continue;
            }
            for (index, primitive) in rest.iter().enumerate() {
                let interval =
                    if let Action::TypePaced(_, interval) = self.action { *interval } else { Duration::ZERO };
                std::thread::sleep(interval);
                deadline = self.context.budget(self.budget.timeout_ms).calls;
                let sent = sender.send(&route.subject, primitive, deadline);
                sent.and_then(|taken| if taken { Ok(()) } else { Err(sender.declined(&route.subject)) }).map_err(
                    |error| error.detail("typed_keystrokes", index + 1).detail("keystrokes", route.primitives.len()),
                )?;
            }
            return Ok((route, deadline));
        }
        Err(refusal)
    }

    /// Reads until the effect shows or its time is up.
    fn read_back(&self, route: &Route, settled: bool, deadline: Deadline) -> (Verdict, Option<Reading>) {
        let (platform, app) = (self.context.platform, &self.target.app);
        let unread = (Verdict::Undecided("final_read_failed"), None);
        if !settled && matches!(route.expectation, Expectation::Nothing) {
            return unread;
        }
        let (address, plan) = route.expectation.watches(&route.subject);
        let calls = deadline.at_least_ms(GRACE_MS);
        let budget = Budget { retries: calls.within_ms(READ_BACK_MS), calls, ..self.budget };
        let outcome = retry(platform, Some(app), budget, |deadline| {
            let reading = tree::read(platform, app, address, &plan, deadline)?;
            let Some(reading) = reading.filter(|reading| reading.gap != Some(Gap::Deadline)) else {
                return Ok(Attempt::Done(unread.clone()));
            };
            Ok(match route.expectation.judge(&reading.root) {
                verdict @ (Verdict::Contradicts | Verdict::Unseen) => Attempt::NotYet((verdict, Some(reading))),
                verdict => Attempt::Done((verdict, Some(reading))),
            })
        });
        outcome.map_or(unread, |(Ok(last) | Err(last))| last)
    }

    fn conclude(
        &self,
        sender: &Sender<'_>,
        expectation: &Expectation,
        verdict: Verdict,
        seen: Option<&Element>,
    ) -> Result<ActionResult> {
        let mut result = ActionResult::new(self.action.name(), sender.delivery, sender.steps.clone());
        if verdict != Verdict::Matches && matches!(expectation, Expectation::Nothing) {
            return Ok(result);
        }
        result.post_state = seen.map(|seen| PostState::of(seen, self.with_value));
        if let Some(step) = result.steps.last_mut() {
            step.verified = Some(verdict == Verdict::Matches);
        }
        let reason = match verdict {
            Verdict::Matches => {
                if sender.delivery != Delivery::NotDelivered {
                    result.disposition = Delivery::Verified;
                }
                let of_value = expectation.is_about_value();
                result.note("verification_scope", if of_value { "element_value" } else { "element_state" });
                if of_value {
                    result.note("application_commit", "not_verified");
                }
                return Ok(result);
            }
            Verdict::Undecided(reason) => reason,
            Verdict::Unseen => "postcondition_mismatch",
            Verdict::Contradicts => return Err(contradiction(result, seen)),
        };
        result.note("verification_scope", "unavailable");
        result.note("verification_reason", reason);
        Ok(result)
    }
}

fn contradiction(result: ActionResult, seen: Option<&Element>) -> Error {
    let label = seen.map_or_else(|| "element".to_owned(), Element::label);
    Error::new(Code::ActionFailed, format!("The app took the call, but the {label} does not show its effect"))
        .suggest("The app may have refused or changed the input. See details.post_state before you try again.")
        .kind("post_action_verification")
        .detail("post_state", &result.post_state)
        .detail("after_action", &result)
}
