//! Why a client does not get what it asked for.

use crate::limits::{MAX_MEMBERS, MAX_MESSAGE_BYTES, MAX_TABLE_CONNECTIONS};
use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    BadRequest(String),
    #[error("a message is at most {MAX_MESSAGE_BYTES} bytes long")]
    TooLarge,
    #[error("too many {0}; wait a little")]
    TooFast(&'static str),
    #[error("the server has as many {0} as it allows; try again later")]
    ServerFull(&'static str),
    #[error("a table holds {MAX_MEMBERS} members and {MAX_TABLE_CONNECTIONS} connections, and this one is full")]
    TableFull,
    #[error("this server is not meant to be reached from {0}; if it is, start it with that address as --origin")]
    WrongOrigin(String),
    #[error(
        "there is no such table; check the link. A table that stays empty is removed, and its game is then among the recent games"
    )]
    NoSuchTable,
    #[error("choose a name to join this table")]
    NameNeeded,
    #[error("{0}")]
    BadName(String),
    #[error("this table needs its password")]
    PasswordNeeded,
    #[error("that is not this table's password")]
    WrongPassword,
    #[error("{0}")]
    NoSeat(&'static str),
    #[error("only the host can do that")]
    NotHost,
    #[error("{0}")]
    NotNow(&'static str),
    #[error("that roll has been played")]
    AlreadyPlayed,
    #[error("{0}")]
    IllegalMove(String),
    #[error("the server could not save that, so nothing has changed; try again")]
    NotSaved,
    #[error("the server could not read its database; try again")]
    NotRead,
}

impl Refusal {
    pub fn bad_request(cause: impl ToString) -> Self {
        Self::BadRequest(cause.to_string())
    }

    /// What programs tell refusals apart by.
    fn code(&self) -> &'static str {
        match self {
            Self::BadRequest(_) => "bad_request",
            Self::TooLarge => "too_large",
            Self::TooFast(_) => "too_fast",
            Self::ServerFull(_) => "server_full",
            Self::TableFull => "table_full",
            Self::WrongOrigin(_) => "wrong_origin",
            Self::NoSuchTable => "no_such_table",
            Self::NameNeeded => "name_needed",
            Self::BadName(_) => "bad_name",
            Self::PasswordNeeded => "password_needed",
            Self::WrongPassword => "wrong_password",
            Self::NoSeat(_) => "no_seat",
            Self::NotHost => "not_host",
            Self::NotNow(_) => "not_now",
            Self::AlreadyPlayed => "already_played",
            Self::IllegalMove(_) => "illegal_move",
            Self::NotSaved => "not_saved",
            Self::NotRead => "not_read",
        }
    }

    pub fn to_json(&self) -> Value {
        json!({"type": "error", "code": self.code(), "message": self.to_string()})
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self {
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooFast(_) => StatusCode::TOO_MANY_REQUESTS,
            Self::ServerFull(_) | Self::NotSaved | Self::NotRead => StatusCode::SERVICE_UNAVAILABLE,
            Self::WrongOrigin(_) => StatusCode::FORBIDDEN,
            _ => StatusCode::BAD_REQUEST,
        };
        (status, Json(self.to_json())).into_response()
    }
}
