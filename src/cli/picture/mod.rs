//! Pictures of paths, routes, tours and fields.

mod args;
mod canvas;
mod drawing;
mod file;
mod frame;
mod plot;
mod png;
mod svg;
mod text;

pub(super) use self::{args::PictureArgs, drawing::Picture, frame::Frame};
