---@meta
-- walld's script API, for the Lua language server. Keep this file in the scene's folder.

---@class Vector
---@field x number
---@field y number
---@field add fun(self: self, other: Vector|number): self
---@field subtract fun(self: self, other: Vector|number): self
---@field multiply fun(self: self, other: Vector|number): self
---@field divide fun(self: self, other: Vector|number): self
---@field mod fun(self: self, other: Vector|number): self
---@field min fun(self: self, other: Vector|number): self
---@field max fun(self: self, other: Vector|number): self
---@field step fun(self: self, edge: Vector|number): self
---@field mix fun(self: self, other: Vector, t: Vector|number): self
---@field clamp fun(self: self, low: Vector|number, high: Vector|number): self
---@field smoothStep fun(self: self, low: Vector|number, high: Vector|number): self
---@field copy fun(self: self): self
---@field negate fun(self: self): self
---@field abs fun(self: self): self
---@field floor fun(self: self): self
---@field ceil fun(self: self): self
---@field round fun(self: self): self
---@field fract fun(self: self): self
---@field sign fun(self: self): self
---@field normalize fun(self: self): self
---@field reflect fun(self: self, normal: Vector): self
---@field project fun(self: self, onto: Vector): self
---@field dot fun(self: self, other: Vector): number
---@field length fun(self: self): number
---@field lengthSqr fun(self: self): number
---@field distance fun(self: self, other: Vector): number
---@field distanceSqr fun(self: self, other: Vector): number
---@field equals fun(self: self, other: Vector): boolean
---@field isFinite fun(self: self): boolean
---@field toString fun(self: self): string

---@class Vec2: Vector
---@field perpendicular fun(self: Vec2): Vec2
---@field angle fun(self: Vec2): number
---@field angleBetween fun(self: Vec2, other: Vec2): number
---@field rotate fun(self: Vec2, radians: number): Vec2
---@operator add(Vector|number): Vec2
---@operator sub(Vector|number): Vec2
---@operator mul(Vector|number): Vec2
---@operator div(Vector|number): Vec2
---@operator mod(Vector|number): Vec2
---@operator unm: Vec2
---@overload fun(x?: number|string|Vector, y?: number): Vec2
Vec2 = {}

---@class Vec3: Vector
---@field z number
---@field cross fun(self: Vec3, other: Vec3): Vec3
---@field refract fun(self: Vec3, normal: Vec3, eta: number): Vec3
---@field angleBetween fun(self: Vec3, other: Vec3): number
---@field toSpherical fun(self: Vec3): Vec3
---@field fromSpherical fun(radius: number, theta: number, phi: number): Vec3
---@operator add(Vector|number): Vec3
---@operator sub(Vector|number): Vec3
---@operator mul(Vector|number): Vec3
---@operator div(Vector|number): Vec3
---@operator mod(Vector|number): Vec3
---@operator unm: Vec3
---@overload fun(x?: number|string|Vector, y?: number, z?: number): Vec3
Vec3 = {}

---@class Vec4: Vector
---@field z number
---@field w number
---@operator add(Vector|number): Vec4
---@operator sub(Vector|number): Vec4
---@operator mul(Vector|number): Vec4
---@operator div(Vector|number): Vec4
---@operator mod(Vector|number): Vec4
---@operator unm: Vec4
---@overload fun(x?: number|string|Vector, y?: number, z?: number, w?: number): Vec4
Vec4 = {}

---@class Matrix
---@field m number[] Column by column.
---@field identity fun(): self
---@field fromTranslation fun(translation: Vector): self
---@field fromScale fun(scale: Vector|number): self
---@field fromRotation fun(radians: number, axis?: Vec3): self
---@field fromBasis fun(right: Vector, up: Vector, forward?: Vec3): self
---@field compose fun(translation: Vector, rotation: Vec3|number, scale: Vector): self
---@field add fun(self: self, other: self): self
---@field subtract fun(self: self, other: self): self
---@field multiply fun(self: self, other: self|Vector|number): any
---@field translate fun(self: self, by: Vector): self
---@field rotate fun(self: self, radians: number, axis?: Vec3): self
---@field scale fun(self: self, by: Vector|number): self
---@field transformPoint fun(self: self, point: Vector): Vector
---@field transformDirection fun(self: self, direction: Vector): Vector
---@field transpose fun(self: self): self
---@field inverse fun(self: self): self
---@field determinant fun(self: self): number
---@field decompose fun(self: self): {translation: Vector, rotation: Vec3|number, scale: Vector}
---@field translation fun(self: self, to?: Vector): any
---@field right fun(self: self): Vector
---@field up fun(self: self): Vector
---@field forward fun(self: self): Vec3
---@field copy fun(self: self): self
---@field equals fun(self: self, other: self): boolean
---@field toString fun(self: self): string

---@class Mat3: Matrix
---@field fromMat4 fun(matrix: Mat4): Mat3
---@field angle fun(self: Mat3): number
---@overload fun(other?: Mat3): Mat3
Mat3 = {}

---@class Mat4: Matrix
---@field fromEuler fun(radians: Vec3): Mat4
---@field lookAt fun(eye: Vec3, center: Vec3, up?: Vec3): Mat4
---@field extractEuler fun(self: Mat4): Vec3
---@field normalMatrix fun(self: Mat4): Mat3
---@overload fun(other?: Mat4): Mat4
Mat4 = {}

---@alias Value number|boolean|string|Vector
---@alias Reference string|integer|Owner A name, an index from 0, or the object itself.

---@class TweenOptions
---@field to Value
---@field duration number Seconds of real time.
---@field from? Value
---@field easing? "linear"|"in-quad"|"out-quad"|"in-out-quad"
---@field reverse? boolean
---@field onUpdate? fun(value: any)
---@field onComplete? fun()

---@class Tween
---@field isRunning fun(self: Tween): boolean
---@field cancel fun(self: Tween): Tween
---@field finish fun(self: Tween): Tween
---@field restart fun(self: Tween): Tween
---@field reverse fun(self: Tween): Tween
---@field chain fun(self: Tween, key: string|TweenOptions, options?: TweenOptions): Tween

---@class Transport
---@field play fun(self: self)
---@field pause fun(self: self)
---@field stop fun(self: self)
---@field isPlaying fun(self: self): boolean

---@class IVideoTexture: Transport
---@field duration number
---@field rate number
---@field loop boolean
---@field getCurrentTime fun(self: IVideoTexture): number
---@field setCurrentTime fun(self: IVideoTexture, seconds: number)
---@field addEndedCallback fun(self: IVideoTexture, callback: function)

---@class Playable: Transport
---@field frameCount integer
---@field duration number
---@field rate number
---@field getFrame fun(self: self): number
---@field setFrame fun(self: self, frame: number)

---@class IAnimation: Playable
---@field fps number
---@field name string

---@class IAnimationLayer: IAnimation
---@field blend number
---@field visible boolean
---@field addEndedCallback fun(self: IAnimationLayer, callback: function)

---@class ITextureAnimation: Playable
---@field join fun(self: ITextureAnimation)

---@class Owner
---@field getAnimation fun(self: self, name?: string): IAnimation?
---@field tween fun(self: self, key: string, options: TweenOptions): Tween
---@field [string] any Any other key of the file, or a script's own field.

---@class IEffect: Owner
---@field name string
---@field visible boolean
---@field getMaterial fun(self: IEffect, index: integer): Owner?
---@field getMaterialCount fun(self: IEffect): integer
---@field setMaterialProperty fun(self: IEffect, key: string, value: Value)
---@field executeMaterialFunction fun(self: IEffect, name: string)

---@alias Part string|integer A name, or an index from 0.

---@class IPuppet
---@field getBoneCount fun(self: self): integer
---@field getBoneIndex fun(self: self, bone: Part): integer
---@field getBoneParentIndex fun(self: self, bone: Part): integer
---@field getBoneTransform fun(self: self, bone: Part): Mat4
---@field setBoneTransform fun(self: self, bone: Part, transform: Mat4)
---@field getLocalBoneTransform fun(self: self, bone: Part): Mat4
---@field setLocalBoneTransform fun(self: self, bone: Part, transform: Mat4)
---@field getLocalBoneOrigin fun(self: self, bone: Part): Vec3
---@field setLocalBoneOrigin fun(self: self, bone: Part, origin: Vec3)
---@field getLocalBoneAngles fun(self: self, bone: Part): Vec3
---@field setLocalBoneAngles fun(self: self, bone: Part, radians: Vec3)
---@field applyBonePhysicsImpulse fun(self: self, bone: Part, linear: Vec3, angular?: Vec3)
---@field resetBonePhysicsSimulation fun(self: self, bone?: Part)
---@field getBlendShapeIndex fun(self: self, shape: Part): integer
---@field getBlendShapeWeight fun(self: self, shape: Part): number
---@field setBlendShapeWeight fun(self: self, shape: Part, weight: number)
---@field getAttachmentIndex fun(self: self, attachment: Part): integer
---@field getAttachmentMatrix fun(self: self, attachment: Part): Mat4
---@field getAttachmentOrigin fun(self: self, attachment: Part): Vec3
---@field getAttachmentAngles fun(self: self, attachment: Part): Vec3
---@field transformAttachmentToTexture fun(self: self, owner: Reference, attachment: Part): Mat3
---@field getAnimationLayer fun(self: self, layer: Part): IAnimationLayer?
---@field getAnimationLayerCount fun(self: self): integer
---@field createAnimationLayer fun(self: self, clip: string|table, options?: table): IAnimationLayer?
---@field playSingleAnimation fun(self: self, clip: string|table, options?: table): IAnimationLayer?
---@field destroyAnimationLayer fun(self: self, layer: Part|IAnimationLayer): boolean

---@class ILayer: Owner, Transport, IPuppet
---@field id integer
---@field name string
---@field origin Vec3
---@field angles Vec3 Radians.
---@field scale Vec3
---@field size Vec2
---@field color Vec3
---@field alpha number
---@field brightness number
---@field alignment string
---@field visible boolean
---@field solid boolean
---@field disablepropagation boolean
---@field instance Owner?
---@field getParent fun(self: ILayer): ILayer?
---@field getChildren fun(self: ILayer): ILayer[]
---@field getEffect fun(self: ILayer, effect: Reference): IEffect?
---@field getEffectCount fun(self: ILayer): integer
---@field getTextureAnimation fun(self: ILayer): ITextureAnimation?
---@field getVideoTexture fun(self: ILayer): IVideoTexture?
---@field setParent fun(self: ILayer, parent: Reference?, attachment?: Part|boolean, keepWorldTransform?: boolean)
---@field getTransformMatrix fun(self: ILayer): Mat4
---@field rotateObjectSpace fun(self: ILayer, radians: Vec3)
---@field lookAt fun(self: ILayer, point: Vec3, up?: Vec3)
---@field lookAtYaw fun(self: ILayer, point: Vec3, up?: Vec3)
---@field emitParticles fun(self: ILayer, count?: integer)
thisLayer = {}

---@type ILayer|IEffect|IScene|Owner
thisObject = {}

---@class IScene: Owner
---@field clearcolor Vec3
---@field zoom number
---@field getLayer fun(self: IScene, layer: Reference): ILayer?
---@field getLayerByID fun(self: IScene, id: integer): ILayer?
---@field getLayerIndex fun(self: IScene, layer: Reference): integer
---@field getLayerCount fun(self: IScene): integer
---@field enumerateLayers fun(self: IScene): ILayer[]
---@field createLayer fun(self: IScene, object: table|string): ILayer?
---@field destroyLayer fun(self: IScene, layer: Reference): boolean
---@field sortLayer fun(self: IScene, layer: Reference, index: integer): boolean
---@field getInitialLayerConfig fun(self: IScene, layer: Reference): table?
---@field getCameraTransforms fun(self: IScene): {eye: Vec3, center: Vec3, up: Vec3, zoom: number}
---@field setCameraTransforms fun(self: IScene, transforms: {eye?: Vec3, center?: Vec3, up?: Vec3, zoom?: number})
thisScene = {}

---@class IEngine
---@field frametime number
---@field runtime number
---@field timeOfDay number
---@field screenResolution Vec2
---@field canvasSize Vec2
---@field userProperties table<string, any>
---@field setTimeout fun(self: IEngine, callback: function, milliseconds: number): function
---@field setInterval fun(self: IEngine, callback: function, milliseconds: number): function
---@field tween fun(self: IEngine, options: TweenOptions): Tween
---@field registerAudioBuffers fun(self: IEngine, count?: 16|32|64): table<"left"|"right"|"average", number[]>
---@field registerAsset fun(self: IEngine, path: string): string
---@field isPortrait fun(): boolean
---@field isLandscape fun(): boolean
---@field isWallpaper fun(): boolean
---@field isDesktopDevice fun(): boolean
---@field isScreensaver fun(): boolean
---@field isMobileDevice fun(): boolean
---@field isRunningInEditor fun(): boolean
engine = {}

---@class IInput
---@field cursorWorldPosition Vec3
---@field cursorScreenPosition Vec2
---@field cursorLeftDown boolean
input = {}

---@class CursorEvent
---@field worldPosition Vec3
---@field localPosition Vec3
---@field button integer

---@type table<any, any>
shared = {}

---@type table<string, any>
scriptProperties = {}

---@class ILocalStorage
---@field LOCATION_SCREEN string
---@field LOCATION_GLOBAL string
---@field get fun(self: ILocalStorage, key: string, location?: string): any
---@field set fun(self: ILocalStorage, key: string, value: any, location?: string)
---@field delete fun(self: ILocalStorage, key: string, location?: string): boolean
---@field clear fun(self: ILocalStorage, location?: string)
localStorage = {}

---@class MediaPlaybackEvent
---@field PLAYBACK_STOPPED integer
---@field PLAYBACK_PLAYING integer
---@field PLAYBACK_PAUSED integer
MediaPlaybackEvent = {}

---@class Console
---@field log fun(...)
---@field error fun(...)
console = {}

---@class WEMath
---@field deg2rad number
---@field rad2deg number
---@field mix fun(a: number, b: number, t: number): number
---@field smoothStep fun(low: number, high: number, value: number): number
WEMath = {}

---@class WEVector
---@field angleVector2 fun(radians: number): Vec2
---@field vectorAngle2 fun(vector: Vec2): number
WEVector = {}

---@class WEColor
---@field rgb2hsv fun(rgb: Vec3): Vec3
---@field hsv2rgb fun(hsv: Vec3): Vec3
---@field normalizeColor fun(color: Vec3): Vec3
---@field expandColor fun(color: Vec3): Vec3
WEColor = {}
