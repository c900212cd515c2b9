"""The ground floor: settings, accounts, projects, jobs, the ledger, table files and text."""
