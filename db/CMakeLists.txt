pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.37)
add_part(db common PkgConfig::sqlite)
