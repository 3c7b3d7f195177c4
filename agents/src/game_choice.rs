//! Which game is played. The command, Python, JavaScript, C and the protocol all ask here.

use ludo_env::{Players, Position, Rules, RulesError};
use ludo_network::Scope;

/// Why no game fits all that was given.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum GameError {
    #[error("{name} was trained for {own} players, not {wanted}; play with {own}, or train one for {wanted}")]
    Players { name: String, own: Players, wanted: Players },
    #[error("{name} is for the rules \"{own}\", and does not know \"{wanted}\"; use an evaluator for those")]
    UnknownRules { name: String, own: Rules, wanted: Rules },
    #[error("{first} is for the rules \"{firsts}\" and {second} for \"{seconds}\"; say which rules to play")]
    TwoGames { first: String, firsts: Rules, second: String, seconds: Rules },
    #[error("{name} has {players} players under the rules \"{rules}\"; leave out the other rules or players")]
    Contradicted { name: String, rules: Rules, players: Players },
    #[error(transparent)]
    Rules(#[from] RulesError),
}

/// All that says which game is meant.
///
/// What the user asked for comes first, then what is in hand, then the evaluators' own game. Classic for two is only for
/// when nothing says otherwise. Sources that disagree are refused, but a network plays any rules that were asked for
/// on a board of its own size.
///
/// ```
/// use ludo_agents::{Breadth, GameChoice, Scope};
/// use ludo_env::{Players, Rules};
///
/// let german = Some(Scope { rules: Rules::GERMAN, players: Players::FOUR, breadth: Breadth::OneGame });
/// assert_eq!(GameChoice::default().decide()?, (Rules::CLASSIC, Players::TWO));
/// assert_eq!(GameChoice::default().with("a", german).decide()?, (Rules::GERMAN, Players::FOUR));
/// assert!(GameChoice::asked(None, Some(Players::TWO)).with("a", german).decide().is_err());
/// assert!(GameChoice::default().holding("the record", Rules::STARS, Players::FOUR).with("a", german).decide().is_err());
/// # Ok::<(), ludo_agents::GameError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct GameChoice<'a> {
    rules: Option<Rules>,
    players: Option<Players>,
    in_hand: Option<(&'a str, Rules, Players)>,
    evaluators: Vec<(&'a str, Scope)>,
}

// Inlined, so that the WebAssembly module compiles it for size.
impl<'a> GameChoice<'a> {
    /// What the user has asked for in so many words.
    #[inline]
    pub fn asked(rules: Option<Rules>, players: Option<Players>) -> Self {
        Self { rules, players, ..Self::default() }
    }

    /// With something in hand that is of one game, such as a data set or a record.
    #[inline]
    pub fn holding(self, name: &'a str, rules: Rules, players: Players) -> Self {
        Self { in_hand: Some((name, rules, players)), ..self }
    }

    /// The game of `position`. An evaluator may play it without knowing it only if its rules are those `allowed`.
    #[inline]
    pub fn of_position(position: &Position, allowed: Option<Rules>) -> Self {
        let asked = allowed.filter(|&allowed| allowed == position.rules());
        Self::asked(asked, None).holding("the position", position.rules(), position.players())
    }

    /// With an agent that is to play or judge. One without a scope, such as a baseline, plays any game.
    #[inline]
    pub fn with(mut self, name: &'a str, scope: Option<Scope>) -> Self {
        self.evaluators.extend(scope.map(|scope| (name, scope)));
        self
    }

    /// Whether the user has asked for both the rules and the players, so that no agent has a say.
    pub fn is_settled(&self) -> bool {
        self.rules.is_some() && self.players.is_some()
    }

    /// The game.
    #[inline]
    pub fn decide(&self) -> Result<(Rules, Players), GameError> {
        if let Some((name, rules, players)) = self.in_hand
            && (self.rules.is_some_and(|asked| asked != rules) || self.players.is_some_and(|asked| asked != players))
        {
            return Err(GameError::Contradicted { name: name.to_owned(), rules, players });
        }
        let given_rules = self.rules.or(self.in_hand.map(|(_, rules, _)| rules));
        let given_players = self.players.or(self.in_hand.map(|(.., players)| players));
        let first = self.evaluators.first();
        let rules = given_rules.or(first.map(|(_, scope)| scope.rules)).unwrap_or(Rules::CLASSIC);
        let usual_players = first.map_or(Players::TWO, |(_, scope)| scope.players);
        let players = given_players.unwrap_or(if rules.teams() { Players::FOUR } else { usual_players });
        rules.check(players)?;
        for &(name, scope) in &self.evaluators {
            let may_guess = self.rules.is_some() && scope.can_play(rules);
            if scope.players != players {
                return Err(GameError::Players { name: name.to_owned(), own: scope.players, wanted: players });
            } else if given_rules.is_none() && scope.rules.simplified(players) != rules.simplified(players) {
                let first = self.evaluators[0].0.to_owned();
                return Err(GameError::TwoGames {
                    first,
                    firsts: rules,
                    second: name.to_owned(),
                    seconds: scope.rules,
                });
            } else if !scope.covers(rules) && !may_guess {
                return Err(GameError::UnknownRules { name: name.to_owned(), own: scope.rules, wanted: rules });
            }
        }
        Ok((rules, players))
    }
}
