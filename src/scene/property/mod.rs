//! Properties that change how a particle looks. Each has its keys, which are under `draw`, and its
//! arithmetic in one file, and one line here.

use super::setting::Site;
use crate::formula::Number;

macro_rules! properties {
    ($($file:ident::$name:ident,)*) => {
        $(mod $file;)*

        table! {
            /// The keys of all the properties.
            pub struct Properties {
                $(..$file: $file::$name,)*
            }
        }

        impl Properties {
            pub fn apply<'g>(&self, look: &mut Look<'g>, site: &dyn Site<'g>) {
                $(Property::apply(&self.$file, look, site);)*
            }
        }
    };
}

// They are applied in this order, after sizes and colours have followed their curves.
properties! {
    twinkle::Twinkle,
    tumble::Tumble,
}

pub struct Look<'g> {
    pub size: Number<'g>,
    /// sRGB and straight alpha, from 0 to 1.
    pub color: [Number<'g>; 4],
    /// Degrees clockwise.
    pub angle: Number<'g>,
    /// Multiplies the height of a shape that is not round.
    pub squash: Number<'g>,
}

pub trait Property {
    fn apply<'g>(&self, look: &mut Look<'g>, site: &dyn Site<'g>);
}
