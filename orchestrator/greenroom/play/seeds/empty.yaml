# A world with only what every new account has.
{}
