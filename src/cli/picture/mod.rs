//! Pictures of paths, routes, tours and distance fields.

mod args;
mod drawing;
mod file;
mod frame;
mod svg;
mod text;

pub(super) use self::{
    args::{MOST_SQUARES, PictureArgs},
    drawing::Picture,
    frame::Frame,
};
