//! Missions made of subsystems, one of them from another crate.

use merlin_core::prelude::*;
use merlin_core::protocol::MerlinPlugin;
use merlin_runtime::Description;
use merlin_runtime::testing::{Harness, PlanBuilder};
use merlin_test_thermal::{Heater, HeaterConfig, Warm};

struct Bay {
    left: Heater,
    right: Heater,
}

#[mission_model(subsystems(left: Heater as "Left", right: Heater as "Right"))]
impl Bay {
    fn new(model: &mut Builder) -> Self {
        Self {
            left: model.subsystem("left", &HeaterConfig::default()),
            right: model.subsystem("right", &HeaterConfig { watts: 7 }),
        }
    }
}

struct Station {
    bay: Bay,
}

#[mission_model(subsystems(bay: Bay as "Bay"))]
impl Station {
    fn new(model: &mut Builder) -> Self {
        Self { bay: model.subsystem("bay", &()) }
    }
}

fn warm() -> Warm {
    Warm::with_defaults(10.seconds())
}

#[test]
fn a_mission_offers_the_activities_of_its_subsystems_at_any_depth() {
    let model = Station::model_types().unwrap().remove(0);
    let offered = model.directive_types().iter().map(|it| (it.name(), it.subsystem().unwrap()));
    assert_eq!(
        offered.collect::<Vec<_>>(),
        [
            ("BayLeftSelfTest", "bay/left"),
            ("BayLeftWarm", "bay/left"),
            ("BayRightSelfTest", "bay/right"),
            ("BayRightWarm", "bay/right")
        ]
    );
}

#[test]
fn a_directive_acts_on_the_subsystem_that_its_prefix_names() {
    let mut plan = PlanBuilder::<Station>::new(Timestamp::UNIX_EPOCH, 1.minutes());
    plan.add(0.seconds(), warm()).prefixed("BayRight");
    let results = plan.simulate().unwrap();
    assert_eq!(results.value("bay/left/load", 1.seconds()), Ok(0));
    assert_eq!(results.value("bay/right/load", 1.seconds()), Ok(7));
}

#[test]
fn a_task_says_which_of_two_subsystems_it_means() {
    Harness::<Station>::new().run(async |station| {
        assert_eq!(call(warm().on(&station.bay.left)).await.energy, 400.0);
        assert_eq!(call(warm().on(&station.bay.right)).await.energy, 70.0);
    });
    let error = Harness::<Station>::new().try_run(async |_| spawn(warm())).unwrap_err();
    assert!(error.to_string().contains("both `bay/left` and `bay/right`"), "{error}");
}

#[test]
fn two_activities_of_one_name_are_both_named() {
    struct Clash {
        heater: Heater,
    }

    #[mission_model(subsystems(heater: Heater))]
    impl Clash {
        fn new(model: &mut Builder) -> Self {
            Self { heater: model.subsystem("heater", &HeaterConfig::default()) }
        }
    }

    #[activity_type("Warm")]
    struct Thaw;

    #[effect_model]
    impl Thaw {
        fn run(&self, _: &Clash) {}
    }

    let error = Description::new::<Clash>().unwrap_err().to_string();
    assert!(error.contains("::Thaw`") && error.contains("`merlin_test_thermal::Warm`"), "{error}");
}

#[test]
fn two_resources_of_one_name_are_both_located() {
    struct Clash;

    #[mission_model]
    impl Clash {
        fn new(model: &mut Builder) -> Self {
            model.subsystem::<Heater>("heater", &HeaterConfig::default());
            model.register("heater/load", 0);
            Self
        }
    }

    let error = Description::new::<Clash>().unwrap_err().to_string();
    assert!(error.starts_with("two resources are named `heater/load`"), "{error}");
    assert!(error.contains("lib.rs") && error.contains("composition.rs"), "{error}");
}

#[test]
fn a_subsystem_with_activities_at_any_depth_must_be_declared() {
    struct Forgetful;

    #[mission_model]
    impl Forgetful {
        fn new(model: &mut Builder) -> Self {
            model.subsystem::<Bay>("bay", &());
            Self
        }
    }

    let error = Description::new::<Forgetful>().unwrap_err().to_string();
    assert!(error.contains("`#[mission_model(subsystems(bay: Bay))]`"), "{error}");
}

#[test]
fn a_second_subsystem_of_a_declared_type_must_be_declared_too() {
    struct Lopsided {
        left: Heater,
    }

    #[mission_model(subsystems(left: Heater))]
    impl Lopsided {
        fn new(model: &mut Builder) -> Self {
            let left = model.subsystem("left", &HeaterConfig::default());
            model.subsystem::<Heater>("right", &HeaterConfig::default());
            Self { left }
        }
    }

    let error = Description::new::<Lopsided>().unwrap_err().to_string();
    assert!(error.contains("subsystem `right` is not declared"), "{error}");
}

#[test]
fn a_subsystem_with_only_constraints_must_be_declared() {
    struct Hull;
    struct Careless;

    #[mission_model]
    impl Hull {
        fn new(_: &mut Builder) -> Self {
            Self
        }
    }

    #[constraint]
    fn sound(_: &Hull, _: &Run) -> bool {
        false
    }

    #[mission_model]
    impl Careless {
        fn new(model: &mut Builder) -> Self {
            model.subsystem::<Hull>("hull", &());
            Self
        }
    }

    let error = Description::new::<Careless>().unwrap_err().to_string();
    assert!(error.contains("subsystem `hull` is not declared"), "{error}");
}

#[test]
fn a_subsystems_error_keeps_its_causes() {
    #[derive(Debug)]
    struct NoTable(std::io::Error);

    impl std::fmt::Display for NoTable {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("no gain table")
        }
    }

    impl std::error::Error for NoTable {
        fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
            Some(&self.0)
        }
    }

    struct Antenna;
    struct Owner;

    #[mission_model]
    impl Antenna {
        fn new(_: &mut Builder) -> Result<Self, NoTable> {
            Err(NoTable(std::io::Error::other("the disk is gone")))
        }
    }

    #[mission_model]
    impl Owner {
        fn new(model: &mut Builder) -> Self {
            model.subsystem::<Antenna>("dish", &());
            Self
        }
    }

    let error = Description::new::<Owner>().unwrap_err().to_string();
    assert!(error.contains("subsystem `dish`: no gain table: the disk is gone"), "{error}");
}
