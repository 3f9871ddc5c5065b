source: {file: "log/*.csv"}
write: append
