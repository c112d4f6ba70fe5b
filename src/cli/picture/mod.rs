//! Pictures of paths, tours and distance fields.

mod args;
mod drawing;
mod frame;
mod svg;
mod text;

pub(super) use self::{args::PictureArgs, drawing::Picture, frame::Frame};
