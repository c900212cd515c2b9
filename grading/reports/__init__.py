"""Reports: `loading` reads `facts`, `building` turns them into `results` under a policy, without Django."""
