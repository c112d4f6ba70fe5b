mod accounts;
mod lanes;
mod pool;
