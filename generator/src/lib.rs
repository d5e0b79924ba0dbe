mod diagnostic;
mod tablegen;
