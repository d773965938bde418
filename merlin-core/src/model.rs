//! Missions and their subsystems.
